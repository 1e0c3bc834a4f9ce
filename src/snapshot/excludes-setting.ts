import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { WorkerEdits } from '../config/worker-edits.ts';
import { askGit } from '../git/git.ts';
import { inRealFolder } from '../system/paths.ts';

/* Git's `core.excludesFile` is recorded for each file that can set it, so that a change is put down to the right one. */

interface ExcludesSetting {
  excludesFile: string | null;
}

/** The path of the user's ignore file, as git is configured without what workers wrote. */
export async function excludesFileThatCounts(tree: string, commonDir: string, edits: WorkerEdits): Promise<string> {
  const settings = await Promise.all(
    gitConfigFiles(commonDir).map(async (file) => edits.revert(file, await readExcludesSetting(file, tree))),
  );
  const configured = settings.find(({ excludesFile }) => excludesFile !== null)?.excludesFile;
  return inRealFolder(path.resolve(tree, configured ?? inUserGitFolder('ignore')));
}

/** The repository's and the user's. The first that has a setting decides. */
export function gitConfigFiles(commonDir: string): string[] {
  return [path.join(commonDir, 'config'), ...userGitConfigs()];
}

export function isGitConfig(file: string): boolean {
  if (userGitConfigs().includes(file)) return true;
  return path.basename(file) === 'config' && fs.existsSync(path.join(path.dirname(file), 'HEAD'));
}

/** A repository's file stands for every source but the user's files, such as the system's or a conditional include. */
export async function readExcludesSetting(file: string, cwd = path.dirname(file)): Promise<ExcludesSetting> {
  if (userGitConfigs().includes(file)) return { excludesFile: await readUserSetting(file) };

  const inEffect = await askGit(['config', '--path', 'core.excludesFile'], { cwd });
  if (inEffect === null) return { excludesFile: null };

  const users = (await Promise.all(userGitConfigs().map(readUserSetting))).find((value) => value !== null);
  return { excludesFile: inEffect === users ? null : inEffect };
}

async function readUserSetting(file: string): Promise<string | null> {
  if (!fs.existsSync(file)) return null;
  return askGit(['config', '--file', file, '--includes', '--path', 'core.excludesFile'], {
    cwd: path.parse(file).root,
  });
}

function userGitConfigs(): string[] {
  const named = process.env.GIT_CONFIG_GLOBAL;
  const files = named ? [path.resolve(named)] : [path.join(os.homedir(), '.gitconfig'), inUserGitFolder('config')];
  return files.map(inRealFolder);
}

function inUserGitFolder(name: string): string {
  return path.join(process.env.XDG_CONFIG_HOME || path.join(os.homedir(), '.config'), 'git', name);
}
