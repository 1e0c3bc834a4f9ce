import fs from 'node:fs';
import path from 'node:path';
import { keepOutsideUnchanged } from './installers.ts';
import type { WorkspaceCopy } from './workspace-copy.ts';

/**
 * The variables that make programs in a worktree use its files, and leave the user's packages alone. `editableFolders` are
 * those of the user's work tree from which Python may import the project.
 */
export function worktreeEnvironment(
  copy: WorkspaceCopy,
  editableFolders: string[],
  inherited: Readonly<Record<string, string | undefined>>,
): Record<string, string> {
  const { root, workspace } = copy;
  const pythonPath = [...editableFolders, inherited.PYTHONPATH].filter(Boolean).join(path.delimiter);

  return {
    ...copy.relocateVariables({ ...inherited, PYTHONPATH: pythonPath }),
    // Otherwise Poetry would leave an environment in its cache for each worktree.
    POETRY_VIRTUALENVS_IN_PROJECT: 'true',
    // By default these link packages to the user's store, where an edit would reach the user's own packages.
    UV_LINK_MODE: 'copy',
    // pnpm reads this up to version 10. npm would warn of it.
    ...(fs.existsSync(path.join(root, 'pnpm-lock.yaml')) && { npm_config_package_import_method: 'clone-or-copy' }),
    pnpm_config_package_import_method: 'clone-or-copy',
    ...keepOutsideUnchanged({ root, tree: root, workspace }, inherited),
  };
}
