import path from 'node:path';
import { CONFIG_FILE } from '../../config/file.ts';
import { configFileIn, readStoredConfig } from '../../config/load.ts';
import { isContractPath } from '../../contract/names.ts';
import { configFoldersOf } from '../../git/locate.ts';
import { isGitConfig, readExcludesSetting } from '../../snapshot/excludes-setting.ts';
import { readRules } from '../../snapshot/outer-rules.ts';
import { unlessGone } from '../../snapshot/walk.ts';
import { sha256OfFile } from '../../system/hash.ts';
import { userConfigFolder } from '../../system/home.ts';

/** What a settings file says, in the form in which edits to it are recorded. `source` may be a copy of it. */
export async function readSetting(file: string, source = file): Promise<unknown> {
  if (path.basename(file) === CONFIG_FILE) return readStoredConfig(source);
  if (isContractPath(file)) return unlessGone(() => sha256OfFile(source)) ?? null;
  if (isGitConfig(file)) return readExcludesSetting(file);
  return readRules(source);
}

/** Each place where a configuration for the workspace may lie, the user's included. */
export function configFilesOf(workspace: string): string[] {
  return [userConfigFolder(), ...configFoldersOf(workspace)].map(configFileIn);
}
