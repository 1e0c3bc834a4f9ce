import { baseNotPushed, findDestination, openPullRequest, refuseUnpushedCommits } from '../../../git/pull-request.ts';
import { readPullRequestTemplate } from '../../../git/pull-request-template.ts';
import type { SupervisedGit } from '../../../git/supervised-git.ts';
import { transaction } from '../../../ledger/database.ts';
import { getBranch, type PlanBranch, updateBranch } from '../../../ledger/pipeline/plans.ts';
import { getProject } from '../../../ledger/pipeline/projects.ts';
import type { PlanTask } from '../../../ledger/pipeline/tasks.ts';
import { readSealedResult } from '../../../runs/sealed.ts';
import { writeAtomically } from '../../../system/files.ts';
import { homePath } from '../../../system/home.ts';
import { oneLine, plural } from '../../../system/text.ts';
import { publisherFor } from '../../../tasks/commit-description.ts';
import { bullets, plain } from '../../../tasks/delivery-text.ts';
import { type Description, pullRequestBody } from '../../../tasks/pull-request-body.ts';
import { emit } from '../events.ts';
import { planLabelOf, titleOfChange } from '../names.ts';
import { mergedTasksOf } from '../plan-branch.ts';
import { configOf } from '../projects.ts';
import { ownRuns } from '../stage-work.ts';
import { reviewOf } from '../views/task.ts';
import type { Landing } from './check-landing.ts';
import { describeTask, factsAbout } from './describe-task.ts';
import { leftOutOf } from './left-out.ts';
import { type LandingFlags, landingRecordOf, updateLandingRecord } from './options.ts';
import { subjectOfPlan } from './squash.ts';

/** Stores the flags with the branches. What would keep a pull request from being opened is found out before any run. */
export async function chooseLanding(branches: PlanBranch[], flags: LandingFlags, signal?: AbortSignal): Promise<void> {
  for (const { base, projectId } of flags.pr ? branches : []) {
    const own = getProject(projectId);
    await destinationFor(base, { cwd: own.root, timeoutSeconds: configOf(own).pipeline.gitTimeoutSeconds, signal });
  }
  for (const branch of branches) updateLandingRecord(branch, flags);
}

/** Where the pull request of a plan with this base goes. The plan's branch has all of the base, so that must be pushed. */
async function destinationFor(base: string, git: SupervisedGit) {
  const destination = await findDestination(base, git);
  if (destination.base !== base) throw baseNotPushed(destination.baseRemote, base);
  await refuseUnpushedCommits(git.cwd, `refs/heads/${base}`, destination);
  return destination;
}

/** Writes the description for the branch `head`, opens the pull request if asked to, and records that the plan waits for it. */
export async function preparePullRequest(landing: Landing, head: string, { opens }: { opens: boolean }): Promise<void> {
  const { plan, branch } = landing;
  const tasks = mergedTasksOf(branch);
  const file = homePath('pipeline', `${plan.id}-${branch.projectId}.md`);
  const opening = `Merges \`${head}\` into \`${branch.base}\`: ${plural(tasks.length, 'task')}.`;
  const title = `# ${oneLine(titleOfChange(plan, tasks))}`;
  const leftOut = bullets(leftOutOf(plan.id), (task) => oneLine(task.title));
  const missing = leftOut === '' ? [] : [`## Left out\n\nThese tasks of the plan are not done:\n\n${leftOut}`];
  writeAtomically(file, `${[title, opening, ...tasks.map(describeTask), ...missing].join('\n\n')}\n`);

  const url = opens ? await open(landing, head, tasks) : undefined;
  const isNew = url !== undefined && url !== landingRecordOf(branch).url;
  if (isNew) landing.observer.onMessage?.(`${planLabelOf(plan)}: opened ${url}`);

  transaction(() => {
    const fields = { source_branch: head, target_branch: branch.base, description: file, ...(url && { url }) };
    if (getBranch(branch).pullRequest === null || isNew)
      emit('plan:pull_request_ready', { plan, projectId: branch.projectId }, fields);
    updateBranch(branch, { pullRequest: file, problem: null });
  });
  updateLandingRecord(branch, { head, url });
}

async function open(landing: Landing, head: string, tasks: PlanTask[]): Promise<string> {
  const { branch, git } = landing;
  const destination = await destinationFor(branch.base, git);
  const body = pullRequestBody(
    describePlan(tasks, leftOutOf(branch.planId)),
    await readPullRequestTemplate(git.cwd, destination.baseTip),
  );
  return (await openPullRequest(head, { title: await subjectOfPlan(landing), body }, destination, git)).url;
}

function describePlan(tasks: PlanTask[], leftOut: PlanTask[]): Description {
  const described = tasks.map((task) => {
    const runs = ownRuns(task);
    const last = runs.at(-1);
    const publish = last === undefined ? (text: string) => text : publisherFor(last);
    const untrusted = (text: string) => plain(publish(text));

    const work = runs.findLast(({ taskType, deliverable }) => taskType === task.spec.taskType && deliverable);
    const findings = reviewOf(task)?.findings.map(({ severity, message }) => `Review, ${severity}: ${message}`) ?? [];
    const limitations = [...(work ? readSealedResult(work).limitations : []), ...findings];
    return {
      title: untrusted(task.title),
      facts: bullets(factsAbout(task, untrusted, publish), (fact) => fact),
      limitations: limitations.map((limitation) => untrusted(`${task.title}: ${limitation}`)),
    };
  });

  const missing = leftOut.map(({ title }) => `Left out, and not done: ${plain(oneLine(title))}`);
  return {
    goal: bullets(described, ({ title }) => title),
    proof: described.map(({ title, facts }) => `### ${title}\n\n${facts}`).join('\n\n'),
    limitations:
      bullets([...missing, ...described.flatMap(({ limitations }) => limitations)], (text) => text) ||
      'None was reported.',
  };
}
