import { flawOfEscapedCommand } from '../../../contract/command-flaws.ts';
import { slugify } from '../../../contract/draft.ts';
import { flawOfWorkspacePath } from '../../../contract/workspace-path.ts';
import type { PlanDraft, Proposal } from '../../../ledger/pipeline/ideation.ts';
import type { PipelineProject } from '../../../ledger/pipeline/projects.ts';
import { unique } from '../../../system/collections.ts';
import { oneLine } from '../../../system/text.ts';
import { describeCycle, overlapsOf, wavesOf } from '../plans/graph.ts';
import type { ReportedPlan } from './answers.ts';

type Unnumbered = Omit<Proposal, 'id'>;
type Project = Pick<PipelineProject, 'id' | 'name'>;

/** It has no dots, because names such as `<task_id>.merge` are kept for the pipeline's own runs. */
const PLAIN_ID = /^(?=.{1,48}$)[a-z\d]+(?:[-_][a-z\d]+)*$/i;

/** An unknown dependency or project is left as it is, for `proposalProblems` to report. */
export function proposalsFrom({ tasks }: ReportedPlan, defaultProjectId: string, projects: Project[]): Unnumbered[] {
  const named = tasks.map((task) => {
    const taskId = task.id !== undefined && PLAIN_ID.test(task.id) ? task.id : slugify(task.id ?? task.title);
    return { ...task, taskId };
  });
  const taskNamed = (name: string) =>
    (named.find(({ id, taskId }) => id === name || taskId === name) ?? named.find(({ title }) => title === name))
      ?.taskId ?? name;

  return named.map(({ id: _, dependencies, project, title, ...task }) => ({
    ...task,
    title: oneLine(title),
    projectId: project === undefined ? defaultProjectId : projectIdOf(project, projects),
    dependsOn: unique(dependencies.map(taskNamed)),
  }));
}

export function projectIdOf(name: string, projects: Project[]): string {
  const [first, second] = projects.filter((project) => project.id === name || project.name === name);
  return first !== undefined && second === undefined ? first.id : name;
}

/** Everything that would keep these proposals from being scheduled or checked. */
export function proposalProblems(proposals: Unnumbered[], projects: Project[]): string[] {
  const ids = proposals.map(({ taskId }) => taskId);
  const known = projects.map(({ id, name }) => `${id} (${name})`).join(', ');

  const problems = proposals.flatMap(({ taskId, title, projectId, scope, checks, dependsOn }, index) => {
    const found = [
      ids.slice(0, index).some((id) => id.toLowerCase() === taskId.toLowerCase()) && 'another task has this id.',
      title === '' && 'it has no title.',
      checks.length === 0 && 'it has no checks. Give it a command that fails until the task is done.',
      !projects.some(({ id }) => id === projectId) &&
        `"${oneLine(projectId)}" does not name one registered project. Use the id of one of: ${known}.`,
      ...scope.map(flawOfWorkspacePath).map((flaw) => flaw !== null && `in its scope, ${flaw.message}. ${flaw.fix}`),
      ...checks.map(flawOfEscapedCommand).map((flaw) => flaw !== null && `in a check, ${flaw.message}. ${flaw.fix}`),
      ...dependsOn.map((id) => !ids.includes(id) && `it depends on "${oneLine(id)}", which is no task of this plan.`),
    ];
    return found.flatMap((problem) => (problem ? `Task "${taskId}": ${problem}` : []));
  });

  const { cycle } = wavesOf(proposals);
  return cycle === null ? problems : [...problems, describeCycle(cycle)];
}

/** Gives each proposal an id. It keeps its earlier one for as long as the planner keeps either its name or its title. */
export function assignProposalIds(revised: Unnumbered[], draft: PlanDraft) {
  const vanished = new Set(draft.proposals.filter(({ taskId }) => !revised.some((other) => other.taskId === taskId)));
  let { proposalsMade } = draft;

  const proposals = revised.map((proposal) => {
    const earlier =
      draft.proposals.find(({ taskId }) => taskId === proposal.taskId) ??
      [...vanished].find(({ title }) => title === proposal.title);
    if (earlier === undefined) proposalsMade += 1;
    else vanished.delete(earlier);
    return { ...proposal, id: earlier?.id ?? `${draft.planId}-${proposalsMade}` };
  });
  return { proposals, proposalsMade };
}

interface Dependencies {
  /** Each wave waits only for earlier ones. */
  waves: Proposal[][];
  /** A longest chain, which no concurrency can shorten. */
  criticalPath: Proposal[];
  /** Pairs that may change the same file at the same time. */
  overlaps: Proposal[][];
}

export function dependenciesOf(proposals: Proposal[]): Dependencies {
  const named = (names: string[]) => proposals.filter(({ taskId }) => names.includes(taskId));
  const waves = wavesOf(proposals).waves.map(named);

  const criticalPath: Proposal[] = [];
  for (const wave of waves.toReversed()) {
    const [later] = criticalPath;
    const link = wave.find(({ taskId }) => later === undefined || later.dependsOn.includes(taskId));
    if (link !== undefined) criticalPath.unshift(link);
  }

  return { waves, criticalPath, overlaps: overlapsOf(proposals).map(named) };
}
