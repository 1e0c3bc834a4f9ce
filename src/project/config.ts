import path from 'node:path';
import { type LoadedConfig, loadConfig } from '../config/load.ts';
import { configFoldersOf, locate } from '../git/locate.ts';
import { projectOf } from './identity.ts';

/** The configuration for a run. Workers' edits are recorded by path, so `projectOf` first updates them after a move. */
export function loadProjectConfig(folder: string): LoadedConfig {
  projectOf(folder);
  return loadConfig(configFoldersOf(folder));
}

/** Where the project around `folder` keeps the contracts that agentctl writes. */
export function contractsFolderOf(folder: string): string {
  const { tree } = locate(folder);
  return path.resolve(tree, loadConfig(configFoldersOf(tree)).config.contractsDir);
}
