import { type LoadedConfig, loadConfig } from '../config/load.ts';
import { configFoldersOf } from '../git/locate.ts';
import { projectOf } from './identity.ts';

/** The configuration for a run. Workers' edits are recorded by path, so `projectOf` first updates them after a move. */
export function loadProjectConfig(folder: string): LoadedConfig {
  projectOf(folder);
  return loadConfig(configFoldersOf(folder));
}
