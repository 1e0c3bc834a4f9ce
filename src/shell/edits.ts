import path from 'node:path';
import { hasWildcard } from '../contract/glob.ts';
import { inRealFolder, isFolder, realPath } from '../system/paths.ts';
import type { Command } from './commands.ts';
import { alternativesOf, expandGlob, filesBelow, kindOf, nameMatcher, pathOf } from './expand-paths.ts';
import { asGitCommand, pathsRewrittenBy } from './git.ts';
import { readArguments } from './options.ts';

export interface Edit {
  /** Absolute, with its links resolved. */
  file: string;
  isRemoval: boolean;
  /** Found inside a folder that the command names. */
  isInNamedFolder?: boolean;
  /** Whether git would bring back an earlier version. */
  isRestoration?: boolean;
}

const PATCH_HEADER = /^[ \t]*\*\*\* (Add File|Update File|Delete File|Move to): (.*)/;

/** A write goes through a link, and a removal takes the link itself. */
export function editOf(word: string, cwd: string | null, isRemoval = false): Edit[] {
  const file = pathOf(word, cwd);
  if (file === null || word === '') return [];
  return [{ file: isRemoval ? inRealFolder(file) : realPath(file), isRemoval }];
}

/** The files of an `apply_patch`. Moving a file removes it from its old place. */
export function editsInPatch(patch: string, cwd: string | null): Edit[] {
  const matches = patch.split('\n').map((line) => PATCH_HEADER.exec(line));
  const headers = matches.filter((header) => header !== null);

  return headers.flatMap(([line, action, file = ''], index) => {
    // Within a hunk, a line that starts with a space is the file's own text.
    if (line.startsWith(' ') && !headers[0]?.[0].startsWith(' ')) return [];
    return editOf(file.trim(), cwd, action === 'Delete File' || headers[index + 1]?.[1] === 'Move to');
  });
}

/** The files that a command plainly names as written or removed. What a program writes by itself is not known. */
export function editsByCommand(command: Command): Edit[] {
  const { program, args, redirections, input, cwd } = command;
  const named = (words: string[]) =>
    words
      .filter((word) => !hasWildcard(word) && !word.includes('{'))
      .flatMap((word) => editOf(word, cwd))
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
    case 'rimraf':
    case 'unlink':
      return removalsOf(readArguments(args).operands, cwd, removesFolders(command));
    case 'find':
      return removalsByFind(args, cwd);
    case 'git':
      return editsByGit(command);
    case 'sed': {
      const { operands, has } = readArguments(args.filter(Boolean), { valued: '-e -f --expression --file' });
      const isInPlace = args.some((word) => /^(-[nErsz]*i|--in-place)/.test(word));
      return isInPlace ? named(operands.slice(has('-e', '-f', '--expression', '--file') ? 0 : 1)) : [];
    }
    case 'cp':
    case 'mv': {
      const { sources, copies } = readTransfer(args, cwd);
      return [...named(copies), ...(program === 'mv' ? removalsOf(sources, cwd, true) : [])];
    }
    default:
      return [];
  }
}

/** Long options may be abbreviated, and only `--recursive` starts with `--r`. */
export function removesFolders({ program, args }: Command): boolean {
  if (program !== 'rm') return program === 'rimraf';
  return [...readArguments(args).options.keys()].some((name) => /^(-[rR]$|--r)/.test(name));
}

function removalsOf(words: string[], cwd: string | null, takesFolders: boolean): Edit[] {
  return words
    .flatMap(alternativesOf)
    .flatMap((word) => (word === '' || word.includes('{') ? [] : (pathOf(word, cwd) ?? [])))
    .flatMap(expandGlob)
    .flatMap((file) => editOf(file, null, true))
    .flatMap((edit): Edit | Edit[] => {
      if (kindOf(edit.file) !== 'folder') return edit;
      const files = takesFolders ? filesBelow(edit.file) : [];
      return files.map((file) => ({ file, isRemoval: true, isInNamedFolder: true }));
    });
}

/** Only for `find <folders> [-type f] -name <glob> -delete`: what other tests would select is not known. */
function removalsByFind(args: string[], cwd: string | null): Edit[] {
  const tests = args.filter((word) => /^[-(!]/.test(word));
  const isPlain = tests.filter((word) => word !== '-type').join(' ') === '-name -delete';
  if (!isPlain || (tests.includes('-type') && args[args.indexOf('-type') + 1] !== 'f')) return [];

  const starts = args.slice(0, args.indexOf(tests[0] ?? ''));
  const matches = nameMatcher(args[args.indexOf('-name') + 1] ?? '');
  return removalsOf(starts.length === 0 ? ['.'] : starts, cwd, true).filter(({ file }) => matches(path.basename(file)));
}

function editsByGit(command: Command): Edit[] {
  const git = asGitCommand(command);
  if (git === null) return [];

  const edits = removalsOf(pathsRewrittenBy(git), git.cwd, git.has('-r'));
  return git.subcommand === 'rm' ? edits : edits.map(({ file }) => ({ file, isRemoval: false, isRestoration: true }));
}

function readTransfer(args: string[], cwd: string | null): { sources: string[]; copies: string[] } {
  const { operands: sources, options } = readArguments(args, { valued: '-t' });
  const target = pathOf(options.get('-t') ?? sources.pop() ?? '', cwd);
  if (target === null) return { sources, copies: [] };

  const files = sources.filter((source) => !isFolder(pathOf(source, cwd) ?? ''));
  return { sources, copies: files.map((file) => (isFolder(target) ? path.join(target, path.basename(file)) : target)) };
}
