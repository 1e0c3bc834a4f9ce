import fs from 'node:fs';
import { dirname } from 'node:path';
import { hasErrorCode, usageError } from '../system/errors.ts';
import { ifPresent, replaceAtomically } from '../system/files.ts';
import { realPath } from '../system/paths.ts';

/** A user's file as it should be. All edits are worked out before any is applied, so a refusal changes nothing. */
export interface FileEdit {
  path: string;
  content: Buffer;
  /** The user has edited the file, so it stays as it is. */
  isEditedByUser?: boolean;
}

export type EditAction = 'created' | 'updated' | 'unchanged' | 'kept';

/** Appends the lines that a file lacks, under a comment, in the file's own line endings. */
export function withLines(file: string, comment: string, lines: string[]): FileEdit {
  const content = ifPresent(() => fs.readFileSync(file)) ?? Buffer.alloc(0);
  if (content.includes(0)) {
    const hint = 'Save it as UTF-8 and repeat the command.';
    throw usageError('FILE_UNREADABLE', `${file} is saved as UTF-16, which git cannot read.`, hint);
  }

  const text = content.toString();
  const present = new Set(text.split('\n').map((line) => line.trim()));
  const missing = lines.filter((line) => !present.has(line));
  if (missing.length === 0) return { path: file, content };

  const separator = text === '' ? [] : text.endsWith('\n') ? [''] : ['', ''];
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const addition = [...separator, ...(present.has(comment) ? [] : [comment]), ...missing, ''].join(newline);
  return { path: file, content: Buffer.concat([content, Buffer.from(addition)]) };
}

export function actionOf({ path, content, isEditedByUser }: FileEdit): EditAction {
  const current = ifPresent(() => fs.readFileSync(path));
  if (current === undefined) return 'created';
  if (isEditedByUser) return 'kept';
  return current.equals(content) ? 'unchanged' : 'updated';
}

/** Writes through a symbolic link, and keeps the file's permissions. */
export function applyEdit({ path, content }: FileEdit): void {
  const mode = ifPresent(() => fs.statSync(path).mode) ?? 0o666;
  replaceAtomically(realPath(path), (temporary) => fs.writeFileSync(temporary, content, { mode, flush: true }));
}

/** Makes the file and its folder. False, with nothing changed, if the file is there already. */
export function createFile(file: string, text: string): boolean {
  fs.mkdirSync(dirname(file), { recursive: true });
  try {
    fs.writeFileSync(file, text, { flag: 'wx' });
    return true;
  } catch (error) {
    if (hasErrorCode(error, 'EEXIST')) return false;
    throw error;
  }
}
