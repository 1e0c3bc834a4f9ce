import { sha256 } from './hash.ts';
import { listSome } from './text.ts';

/* These only explain why two files differ. A file with other line endings still counts as changed. */

export const LARGEST_COMPARED_BYTES = 16 * 1024 * 1024;

/** Whether `content` would have this hash if all its lines ended in LF, or all in CRLF. */
export function hasHashWithOtherLineEndings(content: Buffer, hash: string): boolean {
  const text = content.toString('latin1');
  return ['\n', '\r\n'].some((ending) => sha256(Buffer.from(text.replace(/\r?\n/g, ending), 'latin1')) === hash);
}

/** A sentence to append to a message about changed files, with a space before it. Empty if there are no such files. */
export function lineEndingsNote(files: readonly string[]): string {
  if (files.length === 0) return '';
  return (
    ` Only the line endings (LF, CRLF) differ in ${listSome(files)}. ` +
    'Git converts them on checkout if `core.autocrlf` is set, or `text` or `eol` in .gitattributes, and so do some editors. ' +
    'Convert them back. To stop git from doing it, run `git config core.autocrlf false`, or mark the files `-text` in .gitattributes.'
  );
}
