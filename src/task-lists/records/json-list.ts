import type { ObjectNode, ValueNode } from '@humanwhocodes/momoa';
import { usageError } from '../../system/errors.ts';
import { keyOf, parseSource } from '../../system/json/source.ts';
import { displayPath } from '../../system/paths.ts';
import { oneLine } from '../../system/text.ts';
import { readListFile, type SavedText, writeListFile } from '../list-file.ts';
import type { NotTaken } from '../task-list.ts';

const MOST_MEGABYTES = 16;

export interface JsonList {
  file: string;
  value: unknown;
  saved: SavedText;
  /** Where an object or an array of `value` is written. */
  nodeOf(part: unknown): ValueNode | undefined;
}

/** Sets one field of an object to a value. */
export interface Mark {
  object: unknown;
  key: string;
  value: string | boolean;
}

export function readJsonList(file: string): JsonList {
  const saved = readListFile(file, MOST_MEGABYTES);
  // A space in place of the byte order mark keeps every position.
  const text = saved.text.replace(/^\uFEFF+/, (marks) => ' '.repeat(marks.length));
  const { value, source } = parseSource(text, file, { allowRepeatedKeys: true });
  const nodeOf = (part: unknown) => (typeof part === 'object' && part !== null ? source.origins.get(part) : undefined);
  return { file, value, saved, nodeOf };
}

export const lineOf = (list: JsonList, part: unknown): number | null => list.nodeOf(part)?.loc.start.line ?? null;

/** For an entry that is no object with a title. `around` gives the line where the entry has none. */
export function brokenEntry(list: JsonList, entry: unknown, around: unknown): NotTaken {
  const line = lineOf(list, entry) ?? lineOf(list, around);
  return { file: list.file, line, text: oneLine(JSON.stringify(entry)), reason: 'It has no title or description.' };
}

export function wrongShape(file: string, lacks: string, example: string) {
  return usageError('TASK_LIST_INVALID', `${displayPath(file)} has no ${lacks}.`, `It should look like ${example}.`);
}

/** Changes no byte but those of the values. A missing field is added at the end of its object. */
export function writeMarks(list: JsonList, marks: Mark[]): void {
  const edits = marks.flatMap((mark) => {
    const node = list.nodeOf(mark.object);
    return node?.type === 'Object' ? editOf(node, mark) : [];
  });
  if (edits.length === 0) return;

  let { text } = list.saved;
  for (const { start, end, written } of edits.sort((first, second) => second.start - first.start))
    text = text.slice(0, start) + written + text.slice(end);
  writeListFile(list.file, { ...list.saved, text });
}

function editOf({ members, loc }: ObjectNode, { key, value }: Mark) {
  // Of a repeated key, the last one counts.
  const old = members.findLast((member) => keyOf(member) === key)?.value.loc;
  if (old !== undefined) return { start: old.start.offset, end: old.end.offset, written: JSON.stringify(value) };

  const end = members.at(-1)?.loc.end.offset ?? loc.start.offset + 1;
  return { start: end, end, written: `, ${JSON.stringify(key)}: ${JSON.stringify(value)}` };
}
