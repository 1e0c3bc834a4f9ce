import path from 'node:path';
import { z } from 'zod';
import { unique } from '../system/collections.ts';
import { normalizeText } from '../system/decode.ts';
import { orUndefined, unlessAgentctlError } from '../system/errors.ts';
import { readListFile } from './list-file.ts';
import { filesIn, folderWith } from './markdown/find.ts';
import { markdownFormat } from './markdown/format.ts';
import type { Step } from './markdown/order.ts';
import { ancestry, descendants, type Item, type Outline } from './markdown/outline.ts';

export const kiro = markdownFormat({
  name: 'kiro',
  taskId: /./,
  openMarks: ['-', '~', '/', '>'],
  doneMark: 'x',
  flatDetails: true,
  context: (file) => [
    ...filesIn(path.dirname(file), '{requirements,bugfix}.md', 'design.md', 'research.md'),
    ...filesIn(folderWith('.kiro', file), '.kiro/steering/**/*.md'),
  ],
  finish(steps, outline, file) {
    addCriteria(steps, file);
    return inWaves(steps, wavesOf(outline));
  },
});

/** `_Requirements: 1.2, 3.1_`, in any language. cc-sdd's `_Depends:_` holds task ids instead. */
const REQUIREMENTS = /^[\s*+-]*\\?[_*]*(?!_?Depend|_?Boundary|_?依[赖賴存])[^:：\d]{1,30}[:：][^\d]{0,20}(\d+\.\d.*)$/i;

function addCriteria(steps: Map<Item, Step>, file: string): void {
  const criteria = criteriaBeside(file);
  for (const [item, { task }] of steps) {
    const lines = item.body.filter(({ text }) => /[_*]\s*$|Requirements/.test(text));
    const numbers = lines.flatMap(
      ({ text }) => REQUIREMENTS.exec(text)?.[1]?.match(/\d+\.\d+(?:\s*[-–]\s*\d+\.\d+)?/g) ?? [],
    );
    task.criteria.push(
      ...unique(numbers.flatMap((range) => within(range, [...criteria.keys()]))).flatMap(
        (number) => criteria.get(number) ?? [],
      ),
    );
  }
}

function within(range: string, numbers: string[]): string[] {
  const [from = '', to = from] = range.split(/\s*[-–]\s*/);
  return numbers.includes(from) ? numbers.slice(numbers.indexOf(from), numbers.indexOf(to) + 1) : [];
}

/** Criterion `1.2` is item 2 under the heading with the number 1, or a line that starts with `1.2`. */
function criteriaBeside(file: string): Map<string, string> {
  const [document] = filesIn(path.dirname(file), 'requirements.md', 'bugfix.md');
  const text = (document && unlessAgentctlError(() => normalizeText(readListFile(document).text))) ?? '';
  const criteria = new Map<string, string>();
  let requirement: string | undefined;

  for (const block of text.split(/\n(?! +[^\s\d*-])/)) {
    const line = block.replace(/\s+/g, ' ');
    if (/^#{1,3} /.test(line))
      requirement = /^#+ \D{0,30}?(\d+)/.exec(line)?.[1] ?? (line.startsWith('###') ? requirement : undefined);
    const [, full, own, words] = /^(?:- )?(?:\**(\d+\.\d+)[.*]*|(\d+)\.) (.+)/.exec(line) ?? [];
    const number = full ?? `${requirement}.${own}`;
    if (words !== undefined && !criteria.has(number)) criteria.set(number, words.trim());
  }
  return criteria;
}

const Ids = z.array(z.union([z.string(), z.number()]).transform(String));
const Graph = z.object({ waves: z.array(z.union([Ids, z.object({ tasks: Ids }).transform((wave) => wave.tasks)])) });

/** Each id's wave. Without a graph that can be read, the tasks run in the written order. */
function wavesOf({ lines }: Outline): Map<string, number> {
  const blocks = lines
    .join('\n')
    .split(/^[ \t]*```.*$/m)
    .filter((block) => block.includes('"waves"'));
  const waves = blocks.flatMap((block) => orUndefined(() => Graph.parse(JSON.parse(block)).waves) ?? []);
  return new Map(waves.flatMap((ids, wave) => ids.map((id) => [id.replace(/\.$/, ''), wave] as const)));
}

/** A task that no wave lists runs alone: a parent before its subtasks, and any other after all that is above it. */
function inWaves(steps: Map<Item, Step>, waves: Map<string, number>): Step[] {
  if (waves.size === 0) return [...steps.values()];
  const waveOf = (item: Item) => waves.get(item.id ?? '') ?? [];
  const ranks = new Map<Step, number>();
  const lastByListedId = new Map<string | null, Step>();
  let highest = -1;

  for (const [item, step] of steps) {
    const listed = ancestry(item).find((whole) => waves.has(whole.id ?? ''));
    const [wave] = listed ? [waveOf(listed)].flat() : [];
    const ofSubtasks = descendants(item).flatMap(waveOf);
    step.group = wave === undefined ? null : `wave ${wave}`;
    ranks.set(step, wave ?? (ofSubtasks.length > 0 ? Math.min(...ofSubtasks) - 0.25 : highest + 0.5));
    highest = Math.max(highest, wave ?? -1);

    // Tasks that one entry stands for, as the subtasks of a listed parent, keep their order.
    const before = listed && lastByListedId.get(listed.id);
    if (before) step.after.push(before, ...before.after.filter(() => before.task.state !== 'open'));
    if (listed) lastByListedId.set(listed.id, step);
  }
  return [...steps.values()].sort((a, b) => (ranks.get(a) ?? 0) - (ranks.get(b) ?? 0));
}
