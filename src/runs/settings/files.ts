import path from 'node:path';
import { CONFIG_FILE } from '../../config/config.ts';
import type { FileContent } from '../../config/file-content.ts';
import { configFileIn, readConfigContent } from '../../config/load.ts';
import { isContractPath } from '../../contract/names.ts';
import { isGitConfig, readExcludesSetting } from '../../git/config.ts';
import { configFoldersOf } from '../../git/locate.ts';
import { readRules } from '../../snapshot/outer-rules.ts';
import { unlessGone } from '../../snapshot/walk.ts';
import { sha256OfFile } from '../../system/hash.ts';
import { userConfigFolder } from '../../system/home.ts';

/** What a settings file says, in the form in which edits to it are recorded. `source` may be a copy of it. */
export async function readSetting(file: string, source = file): Promise<FileContent> {
  if (path.basename(file) === CONFIG_FILE) return readConfigContent(source);
  if (isContractPath(file)) {
    const hash = unlessGone(() => sha256OfFile(source));
    return hash === undefined ? { kind: 'missing' } : { kind: 'hashed', hash };
  }
  return { kind: 'parsed', value: isGitConfig(file) ? await readExcludesSetting(file) : readRules(source) };
}

/** Each place where a configuration for the workspace may lie, the user's included. */
export function configFilesOf(workspace: string): string[] {
  return [userConfigFolder(), ...configFoldersOf(workspace)].map(configFileIn);
}
