import path from 'node:path';
import { loadConfig } from '../config/load.ts';
import { configFoldersOf, locate } from '../git/locate.ts';

/** Where the project around `folder` keeps the contracts that agentctl writes. */
export function contractsFolderOf(folder: string): string {
  const { tree } = locate(folder);
  return path.resolve(tree, loadConfig(configFoldersOf(tree)).config.contractsDir);
}
