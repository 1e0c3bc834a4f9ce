import fs from 'node:fs';
import path from 'node:path';
import { sumBy } from '../system/collections.ts';
import { ifPresent, readTextOrEmpty, removeTree, writeAtomically } from '../system/files.ts';
import { connectHooks } from './clone-hooks.ts';
import { userGitConfigs } from './config.ts';
import { gitRecords, gitText } from './git.ts';
import { type GitFolders, gitFoldersOf } from './locate.ts';

type Setting = [key: string, value: string];

/** These say where and how the user's repository is stored, or have been resolved already. */
const NOT_COPIED =
  /^(?:include(?:if\..*)?\.path|core\.(?:bare|worktree|repositoryformatversion|fsmonitor|hookspath)|extensions\.(?!objectformat|partialclone).*)$/;
/** What git itself, and the tools that store large files, keep in a git folder. */
const GITS_OWN =
  /^(?:objects|refs|reftable|logs|hooks|info|worktrees|modules|branches|lfs|annex|svn|rr-cache|sequencer|shallow|description|commondir|gitdir|(?:config|index|sharedindex|packed-refs|rebase-|fsmonitor|gc\.|\.).*|[A-Z_]+|.*\.lock)$/;
const LARGEST_FILTER_DATA_BYTES = 1024 * 1024;
/** The rule `node_modules/` does not match a link of that name, which is no part of anybody's work either. */
const ALWAYS_IGNORED = ['node_modules', '.venv'];

/**
 * Makes the repository in `root` behave as the one in `source` does: its configuration, ignore rules, filters and hooks.
 * Repeating it takes up the user's changes, and undoes those that were made in `root`.
 */
export async function copySettings(root: string, source: string): Promise<void> {
  const folders = gitFoldersOf(source);
  if (folders === null) return;

  const gitDir = path.join(root, '.git');
  const settings = await readSettings(source);
  const hooksPath = settings.hasHooksPath
    ? await gitText(['rev-parse', '--git-path', 'hooks'], { cwd: source })
    : path.join(folders.commonDir, 'hooks');
  const hooks = await connectHooks(root, source, hooksPath, settings.hasHooksPath);
  const own: Setting[] = [
    ['core.repositoryformatversion', '1'],
    ['core.bare', 'false'],
    // Large files that are committed here must be there when the commit reaches the user's repository.
    ['lfs.storage', path.resolve(folders.commonDir, new Map(settings.copied).get('lfs.storage') ?? 'lfs')],
  ];
  if (hooks !== undefined) own.push(['core.hooksPath', hooks]);
  writeAtomically(path.join(gitDir, 'config'), [...settings.copied, ...own].map(asText).join(''), { durable: false });
  copyRuleFiles(gitDir, folders);
  if (settings.copied.some(([key]) => key.startsWith('filter.'))) copyFilterData(gitDir, folders);
}

/** Those that git would not find by itself in another folder: the repository's, and what a condition has included. */
async function readSettings(cwd: string): Promise<{ copied: Setting[]; hasHooksPath: boolean }> {
  const fields = await gitRecords(['config', '--list', '-z', '--show-scope', '--show-origin'], { cwd });
  const usersFiles = userGitConfigs().map((file) => `file:${file}`);
  const copied: Setting[] = [];
  let hasHooksPath = false;

  for (let index = 0; index + 2 < fields.length; index += 3) {
    const [scope, origin = '', entry = ''] = fields.slice(index, index + 3);
    const [key = '', ...lines] = entry.split('\n');
    // A copied value would win over a later one in the user's own file, so that is copied too.
    const overridesCopy = copied.some(([earlier]) => earlier === key);
    const isFoundAnyway =
      scope === 'command' || ((scope === 'system' || usersFiles.includes(origin)) && !overridesCopy);
    if (!isFoundAnyway && !NOT_COPIED.test(key)) copied.push([key, lines.length > 0 ? lines.join('\n') : 'true']);
    hasHooksPath ||= key === 'core.hookspath';
  }
  return { copied, hasHooksPath };
}

/** As git itself would write it, so that an installer which sets the same value again changes nothing. */
function asText([key, value]: Setting): string {
  const quoted = (text: string) => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  const [section, ...middle] = key.split('.');
  const name = middle.pop();
  return `[${section}${middle.length > 0 ? ` ${quoted(middle.join('.'))}` : ''}]\n\t${name} = ${/^[\w./@:-]+$/.test(value) ? value : quoted(value)}\n`;
}

function copyRuleFiles(destination: string, { gitDir, commonDir }: GitFolders): void {
  const rules = [readTextOrEmpty(path.join(commonDir, 'info', 'exclude')), ...ALWAYS_IGNORED];
  writeAtomically(path.join(destination, 'info', 'exclude'), `${rules.join('\n')}\n`, { durable: false });
  copyEntry(commonDir, destination, 'info/attributes');
  copyEntry(gitDir, destination, 'info/sparse-checkout');
}

/** Tools keep what their filters need in the git folder, as git-crypt does its keys. */
function copyFilterData(destination: string, { gitDir, commonDir }: GitFolders): void {
  for (const folder of new Set([commonDir, gitDir])) {
    for (const name of fs.readdirSync(folder).filter((entry) => !GITS_OWN.test(entry)))
      if (sizeOf(path.join(folder, name)) <= LARGEST_FILTER_DATA_BYTES) copyEntry(folder, destination, name);
  }
}

/** Infinite for what cannot be copied, such as a socket. */
function sizeOf(entry: string): number {
  const stats = fs.lstatSync(entry, { throwIfNoEntry: false });
  if (stats?.isDirectory()) return sumBy(fs.readdirSync(entry), (name) => sizeOf(path.join(entry, name)));
  return stats?.isFile() ? stats.size : Number.POSITIVE_INFINITY;
}

function copyEntry(from: string, to: string, name: string): void {
  removeTree(path.join(to, name));
  ifPresent(() => fs.cpSync(path.join(from, name), path.join(to, name), { recursive: true, dereference: true }));
}
