import { usageError } from '../../system/errors.ts';
import { renderTemplate } from '../../system/package.ts';
import { oneLine } from '../../system/text.ts';

/** The skill's playbook for a supervising agent, whole or by section. */
export function agentGuide(section?: string): { section: string | null; sections: string[]; guide: string } {
  const playbook = renderTemplate('skill/pipeline.md');
  const [, ...texts] = playbook.split(/^(?=## )/m);
  const parts = new Map(texts.map((text) => [text.slice(3, text.indexOf('\n')), text.trim()]));
  const sections = [...parts.keys()];

  const guide = section === undefined ? playbook : parts.get(section);
  if (guide !== undefined) return { section: section ?? null, sections, guide };
  throw usageError('USAGE', `The guide has no section "${oneLine(section ?? '')}".`, `It has: ${sections.join(', ')}.`);
}
