import fs from 'node:fs';
import path from 'node:path';
import { timestamp } from '../system/clock.ts';
import { orUndefined } from '../system/errors.ts';
import { ifPresent } from '../system/files.ts';
import { oneLine } from '../system/text.ts';

/* The live feed of a run: what it is doing, a line at a time, for people who watch. It is not evidence. */

export interface Activity {
  at: string;
  text: string;
}

const FILE = 'activity.jsonl';
const LARGEST_BYTES = 1024 * 1024;

/** Returns a function that adds a line to a feed. A full feed starts over. */
export function activityWriter(folder: string): (text: string) => void {
  let bytes = 0;

  return (text) => {
    const line = `${JSON.stringify({ at: timestamp(), text: oneLine(text) } satisfies Activity)}\n`;
    const isFull = bytes > LARGEST_BYTES;

    fs.writeFileSync(path.join(folder, FILE), line, { flag: isFull ? 'w' : 'a' });
    bytes = (isFull ? 0 : bytes) + Buffer.byteLength(line);
  };
}

/** Returns a function that gives what has been added to a feed since its last call. */
export function followActivity(folder: string): () => Activity[] {
  const file = path.join(folder, FILE);
  let position = 0;

  return () => {
    const size = fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0;
    if (size === position) return [];

    const content = ifPresent(() => fs.readFileSync(file)) ?? Buffer.alloc(0);
    const start = content.length < position ? 0 : position;
    position = content.lastIndexOf('\n') + 1;
    const lines = content.toString('utf8', start, position).split('\n');
    // After the feed has started over, a reader can land in the middle of a line.
    return lines.flatMap((line) => orUndefined((): Activity[] => [JSON.parse(line)]) ?? []);
  };
}
