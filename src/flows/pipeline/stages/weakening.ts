import path from 'node:path';
import { canWeakenTests, weakeningsIn } from '../../../checks/weakening.ts';
import { committedFile } from '../../../git/commit.ts';
import { changedBetween, renamesBetween } from '../../../git/history.ts';
import { testFileMatcher } from '../../../verdict/path-rules.ts';
import { describeWeakening, testOrCheckScriptMatcher } from '../../../verdict/weakened-tests.ts';
import type { TaskJob } from '../job.ts';

/**
 * Judged on the commits themselves. A run's own warning would also blame the task for what a refresh brought in, and
 * would miss a person's or a hook's edits.
 */
export async function weakeningBetween(job: TaskJob, from: string, to: string): Promise<string | null> {
  const { worktree, config, task } = job;
  const isTestFile = testFileMatcher({ config });
  const isScript = testOrCheckScriptMatcher({ config, contract: task.spec });
  const isEvidence = (file: string) => isTestFile(file) || isScript(path.posix.relative(task.spec.folder, file));
  const moved = new Set((await renamesBetween(worktree, from, to)).filter((pair) => pair.every(isTestFile)).flat());

  const signs: string[] = [];
  for (const file of await changedBetween(worktree, from, to)) {
    if (moved.has(file) || !(isEvidence(file) || canWeakenTests(file))) continue;

    const textIn = async (commit: string) => (await committedFile(worktree, commit, file))?.toString() ?? null;
    const change = { path: file, before: await textIn(from), after: await textIn(to) };
    signs.push(...weakeningsIn(change, isEvidence(file)).map((phrase) => `${file} ${phrase}`));
  }
  return describeWeakening(signs);
}
