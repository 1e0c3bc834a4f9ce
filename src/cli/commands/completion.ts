import type { Command } from 'commander';
import { renderTemplate } from '../../system/package.ts';
import { oneLine } from '../../system/text.ts';
import { complete, type NameLookup } from '../completion/complete.ts';
import { wordsOf } from '../completion/words.ts';
import type { CommonInput } from '../define.ts';
import { present, print } from '../output.ts';

export function run({ shell, json }: CommonInput & { shell: string }): void {
  present(json, { shell, script: renderTemplate(`completion/${shell}.txt`) }, ({ script }) => script.trimEnd());
}

/**
 * What those scripts call at each Tab. The line comes in a variable, which every shell passes on unchanged. Each completion
 * is a line: the word, a tab and a description. An error would land in the middle of the user's typing, so it gives none.
 */
export async function printCompletions(program: Command): Promise<void> {
  const lookUp: NameLookup = async (...request) => (await import('../completion/names.ts')).lookUpNames(...request);
  const [, ...words] = wordsOf(process.env.AGENTCTL_COMPLETE_LINE ?? '');
  const completions = await complete(program, words, lookUp).catch(() => []);

  const descriptions = new Map(completions.map(({ value, description = '' }) => [value, description]));
  for (const [value, description] of descriptions)
    if (!/\p{C}/u.test(value)) print(`${value}\t${oneLine(description, 80)}`);
}
