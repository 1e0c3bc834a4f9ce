import { failedNotifications } from '../../ledger/events.ts';
import { undecidedTasks } from '../../ledger/run-search.ts';
import { getTask, type TaskRecord } from '../../ledger/tasks.ts';
import { recoverAbandonedRuns } from '../../runs/abandoned.ts';
import { plural, shellWord } from '../../system/text.ts';
import { flowContractsPrefix } from '../../tasks/choices.ts';
import { deliveryBlocker, describeFailures } from '../longrun/delivery.ts';
import { listAttentionItems } from '../pipeline/views/attention.ts';
import type { AvailableAction } from './actions.ts';
import type { InboxItem } from './inbox-item.ts';
import { longrunItems } from './longrun-items.ts';
import { phaseItems } from './phase-items.ts';
import { pipelineItem } from './plan-items.ts';
import { type NamedProject, presentProjects, SourceReader, type UnreadableSource } from './sources.ts';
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
    ...(await flowItems(reader, projects)),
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
  return (await listAttentionItems()).map(pipelineItem);
}

/** The buttons for a task whose held work has stopped its phase or its long run. They belong beside its diff. */
export async function actionsOnHeldTask({ ref, projectKey }: TaskRecord): Promise<AvailableAction[]> {
  const reader = new SourceReader();
  const projects = (await presentProjects(reader)).filter(({ key }) => key === projectKey);
  const items = await flowItems(reader, projects);
  return items.find(({ subject }) => subject?.kind === 'task' && subject.ref === ref)?.offers ?? [];
}

async function flowItems(reader: SourceReader, projects: NamedProject[]): Promise<InboxItem[]> {
  return [
    ...(await reader.readLongruns<InboxItem>(longrunItems)),
    ...(await reader.readEach(projects, ({ root }) => `the phases of ${root}`, phaseItems)),
  ];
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
