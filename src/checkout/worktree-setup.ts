import path from 'node:path';
import { checkAtRoot } from '../checks/discover.ts';
import { asOneScript } from '../checks/shell.ts';
import type { Check } from '../contract/contract.ts';
import { unique } from '../system/collections.ts';
import { installsFor } from './missing-packages.ts';

export interface Setup {
  commands: Check[];
  /** If an install that nobody has asked for fails, the checks will show whether that matters. */
  isRequired: boolean;
}

interface ToSetUp {
  tree: string;
  repository: string;
  copies: { dependencies: string[] };
}

/** The configured `setup` as one script, or else the installs for packages that the user lacks. `folders` are where checks run. */
export function setupOf(
  { tree, repository, copies }: ToSetUp,
  setup: string[],
  folders: string[],
  env = process.env,
): Setup {
  if (setup.length > 0) return { commands: [checkAtRoot(asOneScript(setup))], isRequired: true };

  const projects = unique(['.', ...folders, ...copies.dependencies.map((entry) => path.posix.dirname(entry))]);
  return { commands: installsFor({ root: tree, repository, projects }, env), isRequired: false };
}
