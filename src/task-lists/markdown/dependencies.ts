import { groupBy } from '../../system/collections.ts';
import type { Step } from './order.ts';
import { ancestry, type Item, type Outline } from './outline.ts';

const ID = String.raw`(?:T-?\d+[a-z]?|\d+)(?:\.\d+[a-z]?)*`;
const ID_OR_RANGE = new RegExp(
  String.raw`(?<![\w.])(${ID})(?:\s*(?:[-–~]|\.\.+|through|to)\s*(${ID}))?(?![A-Za-z\d])`,
  'g',
);
const WAITS_FOR = new RegExp(
  String.raw`(?:(?<![a-z])(?:depends?(?: on)?|dependenc(?:y|ies)|deps|blocked by|depende de|dépend de)|(?:\(|, )(?:after|requires|needs)|依赖于?|依賴|依存|의존|зависит от)[*_:： ]+(tasks? )?((?:${ID}|[-–~,，、&+/ ]|\.\.|and|through){1,200})(.?)`,
  'gi',
);
const LINK = /-+>|=>|[→⇒←]|\b(?:blocks?|before|after|depends? on|requires?|blocked by)\b/i;

/** Reads `(depends on T007)`, `_Depends: 1.2, 2_`, and lines of prose such as `T004-T006 → T007`. */
export function addDependencies(steps: Map<Item, Step>, outline: Outline): void {
  const byId = groupBy(outline.items, (item) => item.id);
  const parts = groupBy(
    [...steps].flatMap(([item, step]) => ancestry(item).map((whole) => ({ whole, step }))),
    ({ whole }) => whole,
  );

  /** Of the boxes that share an id, the last one above the line is meant, or else the first. */
  const find = (id: string | undefined, line: number) => {
    const items = byId.get(id ?? '') ?? [];
    return items.findLast((item) => item.line < line) ?? items[0];
  };
  const stepsNamed = (text: string, line: number) =>
    [...text.matchAll(ID_OR_RANGE)].flatMap(([, from, to]) => {
      const [first, last] = [find(from, line), find(to, line)];
      const range =
        first && last ? outline.items.filter((item) => item.line >= first.line && item.line <= last.line) : [first];
      return range.flatMap((item) => (item && parts.get(item)) ?? []).map(({ step }) => step);
    });

  for (const [item, step] of steps) {
    const text = ancestry(item)
      .flatMap((whole) => [whole.title, ...whole.body.map((line) => line.text)])
      .join('\n');
    for (const [, word, ids = '', next = ''] of text.matchAll(WAITS_FOR)) {
      // The number in "(after 3 attempts)" is no task's.
      if (word === undefined && !ids.startsWith('T') && /\p{L}/u.test(next)) continue;
      step.after.push(...stepsNamed(ids, item.line).filter((other) => other !== step));
    }
    // In any language, a task that names another by a Spec Kit id has something to do with it.
    step.related.push(...stepsNamed(text.match(/\bT\d{2,}[a-z]?\b/g)?.join(' ') ?? '', item.line));
  }

  for (const { line, text } of outline.sections.flatMap((section) => section.prose)) {
    const sides = text.split(LINK);
    if (sides.length < 2) continue;
    const named = sides.map((side) => stepsNamed(side, line));
    for (const [index, side] of named.entries())
      for (const step of side) step.related.push(...(named[index - 1] ?? []), ...(named[index + 1] ?? []));
  }
}
