import { type LoadedConfig, loadConfig } from '../config/load.ts';
import { configFoldersOf } from '../git/locate.ts';
import { projectOf } from './identity.ts';

/** The configuration for a run. What workers wrote is recorded by path, so a project that has moved is followed first. */
export function loadProjectConfig(folder: string): LoadedConfig {
  projectOf(folder);
  return loadConfig(configFoldersOf(folder));
}
