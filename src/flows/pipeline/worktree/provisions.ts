import path from 'node:path';
import { installsFor } from '../../../checkout/missing-packages.ts';
import type { CommitProvisions, Worktree } from '../../../checkout/worktree.ts';
import { checkAtRoot } from '../../../checks/discover.ts';
import { asOneScript } from '../../../checks/shell.ts';
import type { Config } from '../../../config/config.ts';
import type { Check } from '../../../contract/contract.ts';
import type { Result } from '../../../evidence/result.ts';
import { unique } from '../../../system/collections.ts';
import type { Warning } from '../../../system/errors.ts';
import { summarizeFailure } from '../../../tasks/follow-up.ts';

/* What the worktree of a task or a landing gets besides the committed files. A setup takes the place of the user's packages. */

export function provisionsOf({ pipeline: { copy, setup }, ignore }: Config): CommitProvisions {
  return { copy, withDependencies: setup.length === 0, unwatched: ignore };
}

export const spareBytesOf = ({ maxSpareMegabytes }: Config): number => maxSpareMegabytes * 1024 * 1024;

export interface Setup {
  commands: Check[];
  /** If an install that nobody has asked for fails, the checks will show whether that matters. */
  isRequired: boolean;
}

/** `pipeline.setup` as one script, or else the installs for packages that the user lacks. `folders` are where checks run. */
export function setupOf(checkout: Worktree, { pipeline: { setup } }: Config, folders: string[]): Setup {
  if (setup.length > 0) return { commands: [checkAtRoot(asOneScript(setup))], isRequired: true };

  const withDependencies = checkout.dependencies.map((entry) => path.posix.dirname(entry));
  const projects = unique(['.', ...folders, ...withDependencies]);
  const commands = installsFor({ root: checkout.tree, repository: checkout.repository, projects }, process.env);
  return { commands, isRequired: false };
}

export function failedInstallWarning(result: Result): Warning {
  const message = `Packages could not be installed in run ${result.runId}. ${summarizeFailure(result)}`;
  return { code: 'SETUP_FAILED', message };
}
