import { failedNotifications } from '../../ledger/events.ts';
import { getProject } from '../../ledger/pipeline/projects.ts';
import { getPlanTask } from '../../ledger/pipeline/tasks.ts';
import { undecidedTasks } from '../../ledger/run-search.ts';
import { findRunById } from '../../ledger/runs.ts';
import { getTask, type TaskRecord } from '../../ledger/tasks.ts';
import { recoverAbandonedRuns } from '../../runs/abandoned.ts';
import { plural, shellWord } from '../../system/text.ts';
import { flowContractsPrefix } from '../../tasks/choices.ts';
import { questionOf } from '../../tasks/question.ts';
import { deliveryBlocker, describeFailures } from '../longrun/delivery.ts';
import type { LongrunRecord } from '../longrun/record.ts';
import { longrunCommand } from '../longrun/root.ts';
import { isSupervised } from '../longrun/supervisor-control.ts';
import { listPhases } from '../phases/status.ts';
import { runsFor } from '../pipeline/stage-work.ts';
import { listAttentionItems } from '../pipeline/views/attention.ts';
import { actionsOnLongrun, actionsOnPhase, actionsOnPlanTask } from './actions.ts';
import type { InboxItem } from './inbox-item.ts';
import { type NamedProject, presentProjects, projectNameOf, SourceReader, type UnreadableSource } from './sources.ts';
import { oneForEachRace, taskItems } from './task-items.ts';

export interface Inbox {
  needs: InboxItem[];
  /** Older tasks that may also wait, and were not looked at. */
  unexamined: number;
}

/** Examining a task reads files, so only this many of the newest finished tasks are, and as many that are stuck. */
const MOST_TASKS = 50;

/** Everything that waits for a person, in every project. A flow's tasks are listed only as that flow, not one by one. */
export async function readInbox(): Promise<Inbox> {
  await recoverAbandonedRuns();
  const reader = new SourceReader();
  const projects = await presentProjects(reader);
  const candidates = undecidedTasks(flowContractsPrefix());
  const examined = [0, 1].flatMap((flag) =>
    candidates.filter((task) => task.deliverable === flag).slice(0, MOST_TASKS),
  );
  const tasks = examined.map(({ ref }) => getTask(ref));
  const nameOfTask = ({ title }: TaskRecord) => `the task “${title}”`;

  const needs = [
    ...(await reader.read('the pipeline', pipelineItems)),
    ...oneForEachRace(await reader.readEach(tasks, nameOfTask, (task) => taskItems(task, projects))),
    ...(await reader.readLongruns<InboxItem>(longrunItems)),
    ...(await reader.readEach(projects, ({ root }) => `the phases of ${root}`, phaseItems)),
    ...notificationItems(projects),
    ...reader.unread.map(unreadableItem),
  ];
  return { needs, unexamined: candidates.length - examined.length };
}

function unreadableItem({ source, reason }: UnreadableSource, index: number): InboxItem {
  const about = { key: `unread:${index}`, project: '', title: `Cannot read ${source}`, subject: null };
  return { ...about, kind: 'obstacle', reason, next: null, offers: [] };
}

async function pipelineItems(): Promise<InboxItem[]> {
  return (await listAttentionItems()).map(({ kind, project, plan, task, reason, actions, next }) => ({
    key: task?.id ?? `${plan.id}:${project.id}`,
    kind,
    project: projectNameOf(getProject(project.id).key),
    title: task?.title ?? plan.title,
    reason: (kind === 'question' && task && questionOf(runsFor(getPlanTask(task.id)).at(-1))) || reason,
    next,
    subject: task === null ? { kind: 'plan' } : { kind: 'plan-task', id: task.id },
    offers: task === null ? [] : actionsOnPlanTask(task, actions),
  }));
}

function longrunItems(session: LongrunRecord): InboxItem | [] {
  const { root, objective, task, stretch } = session;
  const outcome = stretch.ending?.outcome;
  if (outcome === 'done' || outcome === 'stopped' || isSupervised(session)) return [];

  return {
    key: `longrun:${root}`,
    kind: outcome === 'blocked' ? 'question' : 'halted',
    project: projectNameOf(task.projectKey),
    title: objective,
    reason: stretch.ending?.message ?? 'Its supervisor was interrupted.',
    next: stretch.ending === null ? longrunCommand('run', root) : stretch.ending.next,
    subject: { kind: 'plan' },
    offers: actionsOnLongrun(session),
  };
}

async function phaseItems({ key, root, name }: NamedProject): Promise<InboxItem[]> {
  return (await listPhases(root)).flatMap((phase): InboxItem | [] => {
    if (phase.status !== 'error' && phase.status !== 'blocked') return [];

    const step = phase.steps.find(({ detail, status }) => detail !== null && status === phase.status);
    return {
      key: `phase:${key}:${phase.dir}`,
      kind: phase.status === 'blocked' ? 'question' : 'halted',
      project: name,
      title: step === undefined ? phase.phase : `${phase.phase}, step ${step.step}: ${step.name}`,
      reason: questionOf(findRunById(step?.runId ?? '')) ?? step?.detail ?? 'A step has stopped the phase.',
      next: `agentctl -C ${shellWord(root)} phase retry ${shellWord(phase.dir)}`,
      subject: { kind: 'plan' },
      offers: actionsOnPhase(key, phase),
    };
  });
}

/** One item for each project, since its failures mostly share a cause and one successful notification clears them all. */
function notificationItems(projects: NamedProject[]): InboxItem[] {
  // Having no channel is a choice, and no failure.
  const failed = failedNotifications().filter(({ failures }) => failures.length > 0);

  return projects.flatMap(({ key, root, name }): InboxItem | [] => {
    const own = failed.filter(({ projectKey }) => projectKey === key);
    const latest = own.at(-1);
    if (latest === undefined) return [];

    const causes = describeFailures(latest.failures);
    const earlier = own.length > 1 ? ` ${plural(own.length - 1, 'earlier one')} failed too.` : '';
    return {
      key: `notification:${key}`,
      kind: 'notification',
      project: name,
      title: latest.title,
      reason: (deliveryBlocker(latest) ?? `Not every channel took it (${causes}).`) + earlier,
      next: `agentctl -C ${shellWord(root)} notify --status done --title Test --message Test`,
      subject: null,
      offers: [{ on: 'notification', action: 'dismiss', projectKey: key }],
    };
  });
}
