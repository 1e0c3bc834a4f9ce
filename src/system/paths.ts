import fs from 'node:fs';
import path from 'node:path';
import { orUndefined } from './errors.ts';

/** The usual limit of a file system on one name. */
export const LONGEST_NAME_BYTES = 255;

/** Whether `inner` is `outer` or lies below it. Both are absolute. */
export function isWithin(outer: string, inner: string): boolean {
  const relative = path.relative(outer, inner);
  return relative !== '..' && !relative.startsWith(`..${path.sep}`) && !path.isAbsolute(relative);
}

/** The path of `file` relative to `root`, with forward slashes on every platform. */
export function relativePath(root: string, file: string): string {
  return path.relative(root, file).split(path.sep).join('/');
}

/** Replaces the folder `from` with `to` wherever a text names it, but not in `/repo-old` or `/other/repo`. */
export function relocate(text: string, from: string, to: string): string {
  return text.split(from).reduce((sofar, following) => {
    const isPartOfOther = /[\w.-]/.test(sofar.at(-1) ?? '') || /^\.?[\w-]/.test(following);
    return sofar + (isPartOfOther ? from : to) + following;
  });
}

/** The absolute path with its links resolved, as far as it exists. */
export function realPath(file: string): string {
  const absolute = path.resolve(file);
  try {
    return fs.realpathSync.native(absolute);
  } catch {
    const parent = path.dirname(absolute);
    return parent === absolute ? absolute : path.join(realPath(parent), path.basename(absolute));
  }
}

/** Like `realPath`, but a file that is itself a link keeps its own name and place. */
export function inRealFolder(file: string): string {
  return path.join(realPath(path.dirname(file)), path.basename(file));
}

/** The shorter of the absolute path and the relative one, for people to read and type. */
export function displayPath(file: string): string {
  const relative = path.relative(process.cwd(), file) || '.';
  return relative.length < file.length ? relative : file;
}

export function isFolder(file: string): boolean {
  return orUndefined(() => fs.statSync(file).isDirectory()) ?? false;
}

export function isFile(file: string): boolean {
  return orUndefined(() => fs.statSync(file).isFile()) ?? false;
}
