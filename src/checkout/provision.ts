import fs from 'node:fs';
import path from 'node:path';
import fastGlob from 'fast-glob';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { isRecordable, lstatIfPresent, unlessGone } from '../snapshot/walk.ts';
import { unique } from '../system/collections.ts';
import { type Warning, warningsFrom } from '../system/errors.ts';
import { foldersAbove, readFolder } from '../system/file-names.ts';
import { isFolder, realPath, relocate } from '../system/paths.ts';
import { listSome } from '../system/text.ts';
import { copyIgnored, mayNameWorkspace, type WantedFiles } from './clean-files.ts';
import { type IgnoredKind, isScratch, kindOfFolder, stampOf } from './ignored-files.ts';
import type { WorkspaceCopy } from './workspace-copy.ts';

/* Which of the files that git does not carry go into a worktree. Paths are from the root of the user's working tree. */

/** What a worktree gets of the files that git ignores. */
export interface Provisions {
  /** Files, folders or globs. */
  copy: string[];
  withDependencies: boolean;
}

/** For a worktree of a branch or a commit. `unwatched` is the configuration's `ignore`. */
export type CommitProvisions = Provisions & { unwatched: string[] };

export const NO_PROVISIONS: CommitProvisions = { copy: [], withDependencies: false, unwatched: [] };

/** A `setup` takes the place of the user's packages. */
export function commitProvisions(settings: { copy: string[]; setup: string[] }, unwatched: string[]): CommitProvisions {
  return { copy: settings.copy, withDependencies: settings.setup.length === 0, unwatched };
}

/** Yarn's Plug'n'Play writes these in place of `node_modules`. */
const DEPENDENCY_FILE = /(?:^|\/)\.pnp\.[^/]+$/;

/** A package such as husky installs git hooks into an ignored folder, and does so again with every install. */
const HOOK_FILE = /^(?:pre-commit|commit-msg|pre-push|husky\.sh)$/;

/** The ignored folders that hold installed packages or hooks, and the links and files that stand in for such folders. */
export function dependenciesOf({ workspace, files, lens }: Snapshot): string[] {
  const holdsPackages = (entry: string) => {
    const names = unlessGone(() => readFolder(path.join(workspace, entry)));
    const isIgnored = lens.skippedFolders.includes(entry) || files.get(`${entry}/.gitignore`)?.ignored;
    if (isIgnored && names?.some((name) => HOOK_FILE.test(name))) return true;
    return names !== undefined && kindOfFolder(path.posix.basename(entry), names, null) === 'dependency';
  };
  // `python -m venv` and Yarn ignore what is in their folder, and not the folder itself.
  const outermost = (entry: string) => [...foldersAbove(entry)].findLast(holdsPackages) ?? entry;

  const untracked = [...files].filter(([, { blob }]) => blob === undefined);
  const loose = untracked.filter(([file, { ignored }]) => ignored || /(?:^|\/)(?:node_modules|\.venv)$/.test(file));
  const entries = unique([...lens.skippedFolders, ...loose.map(([file]) => file)].map(outermost));
  return entries.filter((entry) => DEPENDENCY_FILE.test(entry) || holdsPackages(entry)).sort();
}

/** The files and folders that the patterns match, and the patterns that match nothing. */
export function matchCopyPatterns(root: string, patterns: string[]): { entries: string[]; unmatched: string[] } {
  const options = { cwd: root, dot: true, onlyFiles: false, followSymbolicLinks: false, suppressErrors: true };
  const matchesOf = (pattern: string) =>
    fs.existsSync(path.join(root, pattern))
      ? [pattern]
      : fastGlob.sync(pattern, { ...options, ignore: ['**/.git', '**/.git/**', '**/node_modules/**'] }).sort();

  const matches = patterns.map((pattern) => matchesOf(pattern.replace(/\/(\*\*)?$/, '')));
  return { entries: unique(matches.flat()), unmatched: patterns.filter((_, index) => matches[index]?.length === 0) };
}

export function unmatchedCopyWarnings(root: string, unmatched: string[]): Warning[] {
  return warningsFrom({
    COPY_MISSING: unmatched.length > 0 && `Nothing in ${root} matches \`copy\`: ${listSome(unmatched)}.`,
  });
}

/** Every file of these entries. One that is itself a link, as `.env` often is, is copied as what it leads to. */
export function filesOfEntries(copy: WorkspaceCopy, entries: string[]): WantedFiles {
  const wanted: WantedFiles = new Map();

  const add = (
    file: string,
    source: string,
    outer: IgnoredKind | null,
    into: Parameters<typeof copyIgnored>[0],
  ): void => {
    const stats = lstatIfPresent(source);
    if (isRecordable(stats)) {
      const kind = outer ?? 'other';
      // A copy in which paths are rewritten is of no use in another folder.
      const id = mayNameWorkspace(file, kind) ? `${stampOf(stats)}:${copy.root}` : stampOf(stats);
      const copyTo = (destination: string) => {
        copyIgnored(into, file, { kind }, source, destination);
        return true;
      };
      wanted.set(file, { id, copyTo });
    }
    if (!stats?.isDirectory()) return;

    const names = unlessGone(() => readFolder(source)) ?? [];
    const kind = kindOfFolder(path.posix.basename(file), names, outer);
    const isCache = (name: string) => name === '__pycache__' || (kind === 'dependency' && isScratch(name, kind));
    for (const name of names) {
      const inner = `${source}/${name}`;
      if (name !== '.git' && !(isCache(name) && isFolder(inner))) add(`${file}/${name}`, inner, kind, into);
    }
  };

  for (const entry of entries) {
    const source = realPath(path.join(copy.workspace, entry));
    // The scripts of a linked Python environment name its real folder.
    const inCopy = (text: string) => copy.relocate(relocate(text, source, path.join(copy.root, entry)));
    add(entry, source, null, { root: copy.root, workspace: copy.workspace, relocate: inCopy });
  }
  return wanted;
}
