import path from 'node:path';
import { usageError, warningsFrom } from '../system/errors.ts';
import { isFolder, isWithin, realPath } from '../system/paths.ts';
import { listSome } from '../system/text.ts';
import { type Contract, isReportTask } from './contract.ts';
import { resolveFolder } from './parse.ts';

/** Gives each held-out check the absolute path of its folder, which is named from the workspace root or the contract's folder. */
export function resolveHoldouts<Source extends Pick<Contract, 'path' | 'taskType' | 'checks' | 'warnings'>>(
  contract: Source,
  workspace: string,
): Source {
  const resolve = (typed: string) => {
    if (isReportTask(contract.taskType))
      throw usageError(
        'CONTRACT_INVALID',
        `A ${contract.taskType} changes no code for a held-out check to judge.`,
        `Remove \`holdout\` from ${contract.path}.`,
      );

    const candidates = [workspace, path.dirname(contract.path)].map((from) => realPath(resolveFolder(typed, from)));
    const folder = candidates.find(isFolder);
    if (folder !== undefined && !isWithin(folder, workspace)) return folder;

    const message = `The held-out folder ${folder ?? candidates[0]} ${folder ? 'holds the workspace' : 'is not a folder'}.`;
    const hint = `In ${contract.path}, set \`holdout\` to a folder that has only the held-out files, laid out as in the workspace.`;
    throw usageError('CONTRACT_INVALID', message, hint);
  };

  const checks = contract.checks.map((check) =>
    check.holdout ? { ...check, holdout: resolve(check.holdout) } : check,
  );
  const visible = checks.flatMap(({ holdout }) => (holdout && isWithin(workspace, holdout) ? holdout : []));
  const warnings = warningsFrom({
    HOLDOUT_VISIBLE:
      visible.length > 0 && `The worker can read ${listSome(visible)}, which is in the workspace. Move it outside.`,
  });
  return { ...contract, checks, warnings: [...contract.warnings, ...warnings] };
}
