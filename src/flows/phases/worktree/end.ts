import { tipOf } from '../../../git/branch.ts';
import { committedFile, uncommittedPaths } from '../../../git/commit.ts';
import { isAncestor } from '../../../git/history.ts';
import { unique } from '../../../system/collections.ts';
import { EXIT } from '../../../system/errors.ts';
import { shellWord } from '../../../system/text.ts';
import { reportWarnings } from '../../runtime/driver.ts';
import type { FlowEnding } from '../../runtime/ending-notification.ts';
import { INDEX_FILE, PHASES_FOLDER, phaseFolder } from '../plan-files.ts';
import type { PhaseSettings } from '../run-step.ts';
import type { PhaseStatus } from '../status.ts';
import { isPlanFile } from './copy-plan.ts';
import { keptPlanRoot, type PhaseWorktree } from './record.ts';
import { removeWorktree } from './remove.ts';

/** Removes the worktree of a complete phase, and says how to merge its branch. Otherwise says where the work is. */
export async function endInWorktree(
  place: PhaseWorktree,
  { exitCode, message, branch }: FlowEnding & Pick<PhaseStatus, 'branch'>,
  { config, observer }: PhaseSettings,
): Promise<Partial<FlowEnding & Pick<PhaseStatus, 'worktree'>>> {
  const { root, dir, tree } = place;
  if (exitCode !== EXIT.ok) return { message: `${message} (The phase works in ${tree})` };

  reportWarnings(observer, await removeWorktree(place, config, 'complete'));
  const next = await mergeCommand(place, branch);
  const hasPlan = await committedFile(root, `refs/heads/${branch}`, `${PHASES_FOLDER}/${dir}/${INDEX_FILE}`);
  const sentences = [
    message,
    next !== null && 'That branch is in your repository, for you to merge.',
    !hasPlan && `Git ignores the plan, so its progress is only in ${phaseFolder(keptPlanRoot(tree), dir)}`,
  ];
  return { worktree: null, message: sentences.filter(Boolean).join(' '), next };
}

/** Null if the user's checkout has the branch's commits. Git does not merge over a plan that is not committed. */
async function mergeCommand({ root, dir }: PhaseWorktree, branch: string): Promise<string | null> {
  const ref = `refs/heads/${branch}`;
  if ((await tipOf(root, branch)) === null || (await isAncestor(root, ref, 'HEAD'))) return null;

  const uncommitted = [...(await uncommittedPaths(root))].filter((file) => isPlanFile(dir, file));
  const inTheWay: string[] = [];
  for (const file of uncommitted) if (await committedFile(root, ref, file)) inTheWay.push(file);

  const folder = `${PHASES_FOLDER}/${dir}/`;
  const isWhole = inTheWay.length === uncommitted.length;
  const paths = unique(inTheWay.map((file) => shellWord(`:/${isWhole && file.startsWith(folder) ? folder : file}`)));
  const stash = paths.length === 0 ? '' : `git stash push --include-untracked -- ${paths.join(' ')} && `;
  return `${stash}git merge ${shellWord(branch)}`;
}
