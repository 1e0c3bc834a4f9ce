import { oneLine } from '../../system/text.ts';
import type { NotTaken } from '../task-list.ts';
import { isTicked, readBox, readWords } from './box.ts';
import { headingId } from './heading-tasks.ts';
import { ancestry, BULLET, type Item, indentOf, type Outline } from './outline.ts';
import type { Role } from './roles.ts';

const NO_BOX = 'It has no box to tick. Write it as "- [ ] …" if it is work.';
/** In a table, in a quote, or after a label such as `Status:`. */
const STRAY_BOX = /(?:^|[\s|>*`:-])(?:\[[ xX]\](?!\()|[☐☑☒])/;

/** Every line that looks like a task, and is neither one nor a part of one. */
export function linesNotTaken(outline: Outline, roles: Map<Item, Role>, file: string): NotTaken[] {
  const reasons = new Map<number, string>();
  const known = new Set<number>();

  for (const [item, role] of roles) {
    known.add(item.line);
    if (role.kind === 'other') reasons.set(item.line, role.reason);
    if (role.kind === 'group' && !isTicked(item.mark)) reasons.set(item.line, 'It only groups its subtasks.');
  }

  for (const [line, text] of outline.lines.entries()) {
    if (known.has(line)) continue;
    if (readBox(text.replace(/^\s*<!--/, '')))
      reasons.set(line, outline.code.has(line) ? 'It is in a code block.' : 'It is in a comment.');
    else if (!outline.code.has(line) && STRAY_BOX.test(text.replace(/`(?!\[[ xX]\] \w)[^`]*`/g, '')))
      reasons.set(line, 'Its box is not at the start of a list item.');
  }

  for (const [line, reason] of linesWithoutBox(outline))
    if (!known.has(line) && !reasons.has(line)) reasons.set(line, reason);

  return [...reasons]
    .sort(([a], [b]) => a - b)
    .map(([line, reason]) => ({ file, line: line + 1, text: oneLine(outline.lines[line] ?? ''), reason }));
}

function* linesWithoutBox({ sections, items, code }: Outline): Generator<[number, string]> {
  const withBoxes = new Set(items.flatMap((item) => ancestry(item.section)));
  const ids = new Set([...items.map((item) => item.id), ...[...withBoxes].map(headingId)]);
  const itemLines = new Set(
    items.flatMap((item) => [item.line, ...item.body.filter(({ text }) => text.trim() !== '').map(({ line }) => line)]),
  );

  for (const section of sections) {
    const id = headingId(section);
    const looksLikeTask = items.length === 0 ? !section.isTitle : id !== null && !ids.has(id);
    if (looksLikeTask && !withBoxes.has(section)) yield [section.line, NO_BOX];

    for (const { line, text } of section.prose) {
      if (code.has(line) || !BULLET.test(text) || indentOf(text) > 1) continue;
      const words = text.replace(BULLET, '');
      const mark = /^\[[^\]]{1,12}\](?![([:])/.exec(words)?.[0];
      const own = readWords(words.replace(/^[^\p{L}\d*[]+/u, '')).id;

      if (mark !== undefined) yield [line, `${mark} is not a box.`];
      else if (items.length === 0 || itemLines.has(line - 1) || itemLines.has(line + 1)) yield [line, NO_BOX];
      else if (own !== null && /^T-?\d|^\d+\.\d/.test(own) && !ids.has(own.replace(/-T?\d+$/, '')))
        yield [line, NO_BOX];
    }
  }
}
