import path from 'node:path';
import { hasWildcard } from '../contract/glob.ts';
import { isFolder, realPath } from '../system/paths.ts';
import { type Command, pathOf } from './shell/commands.ts';
import { readArguments } from './shell/options.ts';

export interface Edit {
  /** Absolute, with its links resolved. */
  file: string;
  isRemoval: boolean;
}

const PATCH_HEADER = /^[ \t]*\*\*\* (Add File|Update File|Delete File|Move to): (.*)/;

/** A write goes through a link, and a removal takes the link itself. */
export function editOf(word: string, cwd: string | null, isRemoval = false): Edit[] {
  const file = pathOf(word, cwd);
  if (file === null || word === '') return [];
  return [
    { file: isRemoval ? path.join(realPath(path.dirname(file)), path.basename(file)) : realPath(file), isRemoval },
  ];
}

/** The files of an `apply_patch`. Moving a file removes it from its old place. */
export function editsInPatch(patch: string, cwd: string | null): Edit[] {
  const headers = patch
    .split('\n')
    .map((line) => PATCH_HEADER.exec(line))
    .filter((header) => header !== null);

  return headers.flatMap(([line, action, file = ''], index) => {
    // Within a hunk, a line that starts with a space is the file's own text.
    if (line.startsWith(' ') && !headers[0]?.[0].startsWith(' ')) return [];
    return editOf(file.trim(), cwd, action === 'Delete File' || headers[index + 1]?.[1] === 'Move to');
  });
}

/** The files that a command plainly names as written or removed. What a program writes by itself cannot be told. */
export function editsByCommand({ program, args, redirections, input, cwd }: Command): Edit[] {
  const named = (words: string[], isRemoval = false) =>
    words
      .filter((word) => !hasWildcard(word) && !word.includes('{'))
      .flatMap((word) => editOf(word, cwd, isRemoval))
      .filter(({ file }) => !isFolder(file));

  switch (program) {
    case '':
      return named(redirections.filter(({ isWrite }) => isWrite).map(({ target }) => target));
    case 'apply_patch':
    case 'applypatch':
      return editsInPatch(args[0] ?? input ?? '', cwd);
    case 'tee':
    case 'touch':
      return named(readArguments(args, { valued: '-d -r -t' }).operands);
    case 'rm':
    case 'unlink': {
      const { operands, has } = readArguments(args);
      return has('-r', '-R', '--recursive') ? [] : named(operands, true);
    }
    case 'sed': {
      const { operands, has } = readArguments(args.filter(Boolean), { valued: '-e -f --expression --file' });
      const isInPlace = args.some((word) => /^(-[nErsz]*i|--in-place)/.test(word));
      return isInPlace ? named(operands.slice(has('-e', '-f', '--expression', '--file') ? 0 : 1)) : [];
    }
    case 'cp':
    case 'mv': {
      const { sources, copies } = readTransfer(args, cwd);
      return [...named(copies), ...(program === 'mv' ? named(sources, true) : [])];
    }
    default:
      return [];
  }
}

function readTransfer(args: string[], cwd: string | null): { sources: string[]; copies: string[] } {
  const { operands: sources, options } = readArguments(args, { valued: '-t' });
  const target = pathOf(options.get('-t') ?? sources.pop() ?? '', cwd);
  if (target === null) return { sources, copies: [] };

  const files = sources.filter((source) => !isFolder(pathOf(source, cwd) ?? ''));
  return { sources, copies: files.map((file) => (isFolder(target) ? path.join(target, path.basename(file)) : target)) };
}
