import os from 'node:os';
import type { Command } from '../../shell/commands.ts';
import { removesFolders } from '../../shell/edits.ts';
import { alternativesOf, kindOf, pathOf, UNKNOWN } from '../../shell/expand-paths.ts';
import { asGitCommand, changesNothing, type GitCommand, pathsRewrittenBy, WHOLE_TREE } from '../../shell/git.ts';
import { programName, readArguments } from '../../shell/options.ts';
import { CACHE_FOLDERS } from '../../snapshot/special-files.ts';
import { inRealFolder, isFolder, isWithin, realPath, relativePath } from '../../system/paths.ts';
import { oneLine } from '../../system/text.ts';

export interface WorkerFolders {
  /** Where the worker works. */
  root: string;
  /** Never temporary, even if they lie in a temporary folder: the working tree and the home. */
  kept: string[];
  /** Whether this folder, given from the root, held source files when the run began. */
  holdsSource(folder: string): boolean;
}

const DATABASE_CLIENT = /^(psql|pgcli|mysql|mariadb|sqlite3?|duckdb|sqlcmd|sqlplus|clickhouse(-client)?|cockroach)$/;
const CONTAINER_TOOL = /^(docker|docker-compose|podman|kubectl)$/;
const DROPPING_SQL = /(?:^|[;=\n]|\*\/|^-[a-z])[ \t]*(?:drop\s+(?:table|database|schema)|truncate\s+\w+)\b/i;

/** Why a command must not run, or null. */
export function dangerOf(command: Command, places: WorkerFolders): string | null {
  const git = asGitCommand(command);
  return git === null ? (removalDanger(command, places) ?? databaseDanger(command)) : gitDanger(git);
}

function removalDanger(command: Command, places: WorkerFolders): string | null {
  if (!removesFolders(command)) return null;
  const { args, cwd } = command;

  // One file is an edit like any other. A trailing slash makes `rm` go through a link.
  const isOneFile = (word: string) => !word.endsWith('/') && kindOf(pathOf(word, cwd) ?? '') === 'file';
  const words = readArguments(args).operands.flatMap(alternativesOf);
  const kept = words.find((word) => !isOneFile(word) && !isDisposable(word, cwd, places));
  if (kept === undefined) return null;
  return `\`rm -r\` is only for build output and temporary folders, and "${oneLine(kept)}" is not known to be either. Remove files by name.`;
}

function gitDanger(git: GitCommand): string | null {
  if (changesNothing(git)) return null;

  const { subcommand, has, operands } = git;
  const isForced = has('-f', '--force');
  const discards = (what: string) =>
    `\`git ${what}\` discards uncommitted work, which may not be yours. To put one file back, name it: \`git restore <file>\`.`;

  if (subcommand === 'reset' && has('--hard')) return discards('reset --hard');
  if (subcommand === 'restore' && namesTree(git, pathsRewrittenBy(git))) return discards('restore <folder>');
  if (subcommand === 'switch' && (isForced || has('--discard-changes'))) return discards('switch --force');
  if (subcommand === 'stash' && /^(clear|drop)$/.test(operands[0] ?? '')) return discards(`stash ${operands[0]}`);
  if (subcommand === 'clean' && isForced)
    return '`git clean -f` deletes untracked files, which may not be yours. Remove your own by name.';
  if (subcommand === 'checkout') {
    const paths = pathsRewrittenBy(git);
    if (namesTree(git, paths) || (isForced && paths.length === 0)) return discards('checkout');
  }

  const rewrites = isForced || has('--force-with-lease', '--mirror', '--delete', '-d');
  if (subcommand === 'push' && (rewrites || operands.some((refspec) => /^[+:]./.test(refspec))))
    return 'A forced or deleting `git push` destroys history that others share. Leave that to the lead.';
  return null;
}

function namesTree({ cwd, subcommand }: GitCommand, paths: string[]): boolean {
  return paths.some((word) => {
    if (WHOLE_TREE.test(word) || word.includes('*')) return true;
    const file = pathOf(word, cwd);
    // For `checkout`, a word whose value is unknown is more likely a branch.
    return file === null ? subcommand === 'restore' && cwd !== null : isFolder(file);
  });
}

function databaseDanger({ program, args, input }: Command): string | null {
  const texts = [...args, input ?? ''];
  const isInMemory = /^(sqlite3?|duckdb)$/.test(program) && args.includes(':memory:');
  if (isInMemory && !texts.some((sql) => /\battach\b|\.open\b/i.test(sql))) return null;

  const programs = CONTAINER_TOOL.test(program) ? args.map(programName) : [program];
  const scripts = programs.some((name) => DATABASE_CLIENT.test(name)) ? texts : [];
  if (program === 'drop') scripts.push(`drop ${args[0]}`);

  const drops = program === 'dropdb' || scripts.some((sql) => DROPPING_SQL.test(sql.replace(/'[^']*'/g, "''")));
  return drops ? 'Dropping or truncating a table or a database cannot be undone. Leave that to the lead.' : null;
}

export const OUTPUT_FOLDER =
  /^(dist|_?build|out|target|obj|coverage|htmlcov|test-results|(playwright|blob)-report|CMakeFiles|\.?te?mp|\.(cache|next|nuxt|output|svelte-kit|vite)|(cmake-)?build-.*|.*\.egg-info)$/;

/** Whether a word names only build output, a cache or something inside a temporary folder. */
export function isDisposable(word: string, cwd: string | null, places: WorkerFolders): boolean {
  // An unknown part may be empty, so `/tmp/$name` may be all of /tmp. `/tmp/run-$$` is taken as `/tmp/run-*`.
  const mayBeAnywhere = word.startsWith(UNKNOWN) || word.includes(`/${UNKNOWN}`);
  const named = mayBeAnywhere ? null : pathOf(word.replaceAll(UNKNOWN, '*'), cwd);
  if (named === null) return false;

  // A trailing slash makes `rm` go through a link.
  const file = word.endsWith('/') ? realPath(named) : inRealFolder(named);
  return isWithin(places.root, file) ? isOutput(relativePath(places.root, file), places) : isTemporary(file, places);
}

function isOutput(file: string, { holdsSource }: WorkerFolders): boolean {
  const names = file.split('/');
  const position = names.findIndex((name) => OUTPUT_FOLDER.test(name) || CACHE_FOLDERS.has(name));
  // Some projects commit `dist`, but a committed `src/build` is source.
  return position === 0 || (position > 0 && !holdsSource(names.slice(0, position + 1).join('/')));
}

function isTemporary(file: string, { kept }: WorkerFolders): boolean {
  const [start = ''] = file.split(/[*?[{]/, 1);
  const reaches = (place: string) => (start === file ? isWithin(file, place) : place.startsWith(start));
  if (kept.some((place) => isWithin(place, file) || reaches(place))) return false;

  return [os.tmpdir(), '/tmp', '/var/tmp'].map(realPath).some((folder) => isWithin(folder, file) && !reaches(folder));
}
