import { createRef, tipOf } from '../../../git/branch.ts';
import { commitSubject } from '../../../git/commit-subject.ts';
import { gitText } from '../../../git/git.ts';
import { changedBetween, commitsOnlyIn, isAncestor } from '../../../git/history.ts';
import { commitTree } from '../../../git/merge.ts';
import { refusal } from '../../../system/errors.ts';
import { oneLine } from '../../../system/text.ts';
import { commitMarkOf, labelOf, titleOfChange } from '../names.ts';
import { fastForwardBranch, mergedTasksOf } from '../plan-branch.ts';
import type { Landing } from './check-landing.ts';

/* A squashed plan is one commit with exactly the files that passed the landing's checks. The plan's branch keeps the steps. */

export async function subjectOfPlan({ plan, branch, config, git }: Landing): Promise<string> {
  const tasks = mergedTasksOf(branch);
  const task = {
    title: titleOfChange(plan, tasks),
    taskId: tasks.map(({ taskId }) => taskId).join(', '),
    taskType: tasks[0]?.spec.taskType ?? 'implementation',
  };
  return commitSubject(git.cwd, task, config.commitMessage);
}

/** Stores the commit, and moves no branch. No hook runs: they have seen each task's commit. */
export async function squash(landing: Landing, checked: string, parents: string[]): Promise<string> {
  const tasks = mergedTasksOf(landing.branch).map(
    (task) => `- ${labelOf({ ...task, title: oneLine(task.title, 40) })}`,
  );
  const message = `${await subjectOfPlan(landing)}\n\n${tasks.join('\n')}`;
  return commitTree(landing.git, `${checked}^{tree}`, parents, message);
}

export async function hasChanges({ git }: Landing, base: string, checked: string): Promise<boolean> {
  return (await changedBetween(git.cwd, base, checked)).length > 0;
}

/** For a pull request. The branch may have been pushed, so a plan that has grown since adds a commit to it. */
export async function squashOntoBranch(landing: Landing, checked: string, base: string): Promise<string> {
  const { branch, git } = landing;
  const name = branch.name.replace(/plan$/, 'squashed');
  const tip = await tipOf(git.cwd, name);
  if (tip === null) {
    await createRef(git.cwd, `refs/heads/${name}`, await squash(landing, checked, [base]));
    return name;
  }

  const marks = mergedTasksOf(branch).map(commitMarkOf);
  const lastSquash = ['log', '-1', '--no-show-signature', '--fixed-strings', ...marks.map((mark) => `--grep=${mark}`)];
  const squashed = await gitText([...lastSquash, '--format=%T', tip, `^${base}`, '--'], { cwd: git.cwd });
  if (squashed === (await gitText(['rev-parse', `${checked}^{tree}`], { cwd: git.cwd }))) return name;

  const commits = await commitsOnlyIn(git.cwd, tip, [base]);
  if (!commits.every(({ message }) => marks.some((mark) => message.includes(mark)))) {
    const hint = `Merge ${branch.name} into it yourself, or delete it and run again.`;
    throw refusal('LANDING_REFUSED', `${name} has commits of yours, which a new squash would take back.`, hint);
  }
  const parents = (await isAncestor(git.cwd, base, tip)) ? [tip] : [tip, base];
  const obstacle = await fastForwardBranch(name, await squash(landing, checked, parents), git);
  if (obstacle !== null) throw refusal('LANDING_REFUSED', obstacle, 'Then run again.');
  return name;
}
