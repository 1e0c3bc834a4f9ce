import fs from 'node:fs';
import path from 'node:path';
import { unique } from '../system/collections.ts';
import { orUndefined } from '../system/errors.ts';
import { isFolder, realPath } from '../system/paths.ts';
import { accessAt, foldersAround, inOrder, type PathRule, rulesFor } from './policy.ts';

export const TMP = '/tmp';

interface Layout {
  rules: PathRule[];
  network: boolean;
  cwd: string;
  /** Takes the place of /tmp. */
  temporaryFolder: string;
  /** Takes the place of each hidden file. */
  emptyFile: string;
  /** Whatever of the real /tmp these texts name stays readable. */
  mentions: string[];
}

/** There is no `--new-session`: the program has no terminal, and is paused and stopped as a process group. */
export function bubblewrapArguments({ rules, network, cwd, temporaryFolder, emptyFile, mentions }: Layout): string[] {
  const present = rules.filter((rule) => fs.existsSync(rule.path));
  const mounts = inOrder([...present, ...pinnedFolders(present)]);
  const isEmptied = (rule: PathRule) => rule.access === 'hide' && isFolder(rule.path);
  const mount = (rule: PathRule) => {
    if (isEmptied(rule)) return ['--tmpfs', rule.path];
    return [
      rule.access === 'write' ? '--bind' : '--ro-bind',
      rule.access === 'hide' ? emptyFile : rule.path,
      rule.path,
    ];
  };

  return [
    ...['--unshare-user', '--unshare-pid', '--unshare-ipc', ...(network ? [] : ['--unshare-net'])],
    ...['--die-with-parent', '--cap-drop', 'ALL'],
    ...['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc', '--bind', temporaryFolder, TMP],
    ...mentionedInTmp(mentions).flatMap((entry) => keepReadable(entry, temporaryFolder)),
    ...mounts.flatMap(mount),
    // Last, because what shows through a hidden folder needs a place to be made in it.
    ...mounts.filter(isEmptied).flatMap((rule) => ['--remount-ro', rule.path]),
    ...['--chdir', cwd],
  ];
}

/** A protected path could be moved away with a writable folder around it. A mount point cannot be renamed. */
function pinnedFolders(rules: PathRule[]): PathRule[] {
  const around = rules.filter(({ access }) => access !== 'write').flatMap((rule) => foldersAround(rule.path));
  const isMovable = (folder: string) =>
    !rules.some((rule) => rule.path === folder) && accessAt(rules, folder) === 'write';
  return rulesFor('write', unique(around).filter(isMovable));
}

/** The rest of /tmp is left out: it may have thousands of entries that come and go, and it holds other programs' sockets. */
function mentionedInTmp(mentions: string[]): string[] {
  const entries = fs.readdirSync(TMP).map((name) => path.join(TMP, name));
  const namedIn = (texts: string[]) => {
    const pieces = texts.flatMap((text) => text.split(`${TMP}/`).slice(1));
    const startsWith = (name: string) => (piece: string) =>
      piece.startsWith(name) && !/^\.?[\w-]/.test(piece.slice(name.length, name.length + 2));
    return entries.filter((entry) => pieces.some(startsWith(path.basename(entry))));
  };

  const named = namedIn(mentions);
  return unique([...named, ...namedIn(named.map(realPath))]);
}

/** A link stays a link. Mounted, it would be a second way to its target, to which no rule applies. */
function keepReadable(entry: string, temporaryFolder: string): string[] {
  const target = orUndefined(() => fs.readlinkSync(entry));
  if (target === undefined) return ['--ro-bind-try', entry, entry];

  orUndefined(() => fs.symlinkSync(target, path.join(temporaryFolder, path.basename(entry))));
  return [];
}
