import fs from 'node:fs';
import { decodeAsSaved, type Encoding, encodeText } from '../system/decode.ts';
import { usageError } from '../system/errors.ts';
import { readSmallFile, replaceAtomically } from '../system/files.ts';
import { displayPath, isFile } from '../system/paths.ts';

const MOST_MEGABYTES = 2;

export interface SavedText {
  /** With its byte order mark and its line endings. */
  text: string;
  encoding: Encoding;
}

export function readListFile(file: string, mostMegabytes = MOST_MEGABYTES): SavedText {
  if (!isFile(file))
    throw usageError('TASK_LIST_NOT_FOUND', `${displayPath(file)} is not a file.`, 'Check the path of the task list.');

  const bytes = readSmallFile(file, mostMegabytes * 1024 * 1024);
  if (bytes === undefined) {
    const message = `${displayPath(file)} is larger than ${mostMegabytes} MB, the limit for this kind of task list.`;
    throw usageError('TASK_LIST_TOO_LARGE', message, 'Move its finished tasks to another file, or split it.');
  }
  return decodeAsSaved(bytes, file);
}

/** Keeps the file's permissions, and writes through a symbolic link. */
export function writeListFile(file: string, { text, encoding }: SavedText): void {
  const target = fs.realpathSync(file);
  replaceAtomically(target, (temporary) => {
    fs.writeFileSync(temporary, encodeText(text, encoding), { flush: true });
    fs.chmodSync(temporary, fs.statSync(target).mode);
  });
}
