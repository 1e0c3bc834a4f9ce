import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { hasErrorCode } from '../system/errors.ts';
import { readTextOrEmpty } from '../system/files.ts';
import { sha256 } from '../system/hash.ts';
import { inRealFolder } from '../system/paths.ts';
import { askGit } from './git.ts';
import type { GitFolders } from './locate.ts';

/** The settings that all work trees of a repository share, by their path from its git folder. */
export const SHARED_SETTING_FILES = ['config', 'info/exclude', 'info/attributes'];

/** Enough to tell later whether the repository's settings have changed. */
export function hashConfiguration({ gitDir, commonDir }: GitFolders): string {
  const shared = SHARED_SETTING_FILES.map((name) => path.join(commonDir, name));
  return sha256([...shared, path.join(gitDir, 'config.worktree')].map(readTextOrEmpty).join('\0'));
}

/** The repository's configuration file and the user's. The first that has a setting decides. */
export function gitConfigFiles(commonDir: string): string[] {
  return [path.join(commonDir, 'config'), ...userGitConfigs()];
}

export function isGitConfig(file: string): boolean {
  if (userGitConfigs().includes(file)) return true;
  return path.basename(file) === 'config' && fs.existsSync(path.join(path.dirname(file), 'HEAD'));
}

/** What one of the `gitConfigFiles` says of `core.excludesFile`, so that a change can be traced to that file. */
export async function readExcludesSetting(file: string): Promise<{ excludesFile: string | null }> {
  if (userGitConfigs().includes(file)) return { excludesFile: await readUserSetting(file) };

  const [inRepository = null] = await readExcludesFiles(path.dirname(file));
  return { excludesFile: inRepository };
}

/**
 * The value of `core.excludesFile` in each of the `gitConfigFiles`, in their order. One from any other source, such as
 * the system's file or a conditional include, is counted as the repository's.
 */
export async function readExcludesFiles(cwd: string): Promise<(string | null)[]> {
  const inEffect = await askGit(['config', '--path', 'core.excludesFile'], { cwd });
  const users = await Promise.all(userGitConfigs().map((file) => (inEffect === null ? null : readUserSetting(file))));
  return [inEffect === users.find((value) => value !== null) ? null : inEffect, ...users];
}

async function readUserSetting(file: string): Promise<string | null> {
  if (!fs.existsSync(file)) return null;
  const args = ['config', '--file', file, '--includes', '--path', 'core.excludesFile'];
  return askGit(args, { cwd: path.parse(file).root });
}

export function userGitConfigs(): string[] {
  const named = process.env.GIT_CONFIG_GLOBAL;
  const files = named ? [path.resolve(named)] : [path.join(os.homedir(), '.gitconfig'), inUserGitFolder('config')];
  return files.map(inRealFolder);
}

export function inUserGitFolder(name: string): string {
  return path.join(process.env.XDG_CONFIG_HOME || path.join(os.homedir(), '.config'), 'git', name);
}

/**
 * Makes git ignore the folder `name` in `workspace`, through the repository's private exclude file if no rule covers it
 * yet. Returns the files in it that a commit could still pick up.
 */
export async function keepOutOfCommits(workspace: string, name: string, { commonDir }: GitFolders): Promise<string[]> {
  const list = async (...flags: string[]) => {
    const listing = await askGit(['ls-files', '-z', '--exclude-standard', ...flags, '--', name], { cwd: workspace });
    return listing?.split('\0').filter((file) => file !== '') ?? [];
  };

  if ((await list('--others')).length > 0) exclude(name, path.join(commonDir, 'info', 'exclude'));
  return list('--cached', '--others');
}

function exclude(pattern: string, file: string): void {
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    const rules = fs.readFileSync(file, { encoding: 'utf8', flag: 'a+' });
    if (!rules.split(/\r?\n/).includes(pattern)) fs.appendFileSync(file, `\n${pattern}\n`);
  } catch (error) {
    // Agents' sandboxes keep `.git` read-only.
    if (!hasErrorCode(error, 'EACCES', 'EPERM', 'EROFS')) throw error;
  }
}
