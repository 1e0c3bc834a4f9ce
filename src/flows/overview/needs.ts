import { loadHistory } from '../../attempts/history.ts';
import type { NextStep } from '../../evidence/result.ts';
import { failedNotifications } from '../../ledger/notifications.ts';
import { undecidedTasks } from '../../ledger/run-search.ts';
import { getTask } from '../../ledger/tasks.ts';
import { settleAll } from '../../runs/abandoned.ts';
import { plural, shellWord } from '../../system/text.ts';
import { awaitedStep, choicesOf } from '../../tasks/choices.ts';
import { describeAttempt } from '../../tasks/describe.ts';
import { flowContractsPrefix, isOwnedByFlow } from '../../tasks/ownership.ts';
import { isSupervised } from '../longrun/lock.ts';
import { deliveryBlocker } from '../longrun/report.ts';
import { commandFor } from '../longrun/root.ts';
import type { Session } from '../longrun/session.ts';
import { listPhases } from '../phases/status.ts';
import { type AttentionKind, attention } from '../pipeline/views/attention.ts';
import { type Offer, offersOnLongrun, offersOnPhase, offersOnPlanTask, offersOnTask } from './offers.ts';
import { type NamedProject, presentProjects, projectNameOf, readableSessions } from './projects.ts';
import { Reading, type Unread } from './reading.ts';
import { sealProblemOf } from './seals.ts';

export interface Need {
  /** The same for as long as it is about the same thing. */
  key: string;
  kind: AttentionKind | 'takeover' | 'halted' | 'unverified' | 'notification';
  project: string;
  title: string;
  /** May hold a worker's words: untrusted. */
  reason: string;
  /** The command that most often comes next. */
  next: string | null;
  subject: { kind: 'task'; ref: number } | { kind: 'plan-task'; id: string } | { kind: 'plan' } | null;
  offers: Offer[];
}

export interface Needs {
  needs: Need[];
  /** Older tasks that may also wait, and were not looked at. */
  unexamined: number;
}

/** Of finished work, and of stuck work. Each look reads files, so a long backlog is taken from its newest end. */
const MOST_TASKS = 50;

const KINDS: Partial<Record<NextStep['action'], Need['kind']>> = {
  deliver: 'approval',
  answer: 'question',
  takeover: 'takeover',
  halt: 'halted',
};

/** Everything that waits for a person, in every project. A flow speaks for its own tasks, so nothing is listed twice. */
export async function needsOfPerson(): Promise<Needs> {
  await settleAll();
  const reading = new Reading();
  const projects = await presentProjects(reading);
  const candidates = undecidedTasks(flowContractsPrefix());
  const examined = [0, 1].flatMap((flag) =>
    candidates.filter((task) => task.deliverable === flag).slice(0, MOST_TASKS),
  );

  const needs = await reading.from('the pipeline', pipelineNeeds);
  for (const { ref } of examined) {
    needs.push(...(await reading.from(`the task “${getTask(ref).title}”`, () => taskNeeds(ref, projects))));
  }
  for (const session of await readableSessions(reading)) {
    needs.push(...(await reading.from(`the long run of ${session.root}`, () => longrunNeeds(session))));
  }
  for (const project of projects) {
    needs.push(...(await reading.from(`the phases of ${project.root}`, () => phaseNeeds(project))));
  }
  needs.push(...notificationNeeds(projects), ...reading.unread.map(unreadNeed));
  return { needs, unexamined: candidates.length - examined.length };
}

function unreadNeed({ source, reason }: Unread, index: number): Need {
  const about = { key: `unread:${index}`, project: '', title: `Cannot read ${source}`, subject: null };
  return { ...about, kind: 'obstacle', reason, next: null, offers: [] };
}

async function pipelineNeeds(): Promise<Need[]> {
  return (await attention()).map(({ kind, project, plan, task, reason, actions, next }) => ({
    key: task?.id ?? `${plan.id}:${project.id}`,
    kind,
    project: project.name,
    title: task?.title ?? plan.title,
    reason,
    next,
    subject: task === null ? { kind: 'plan' } : { kind: 'plan-task', id: task.id },
    offers: task === null ? [] : offersOnPlanTask(task, actions),
  }));
}

function taskNeeds(ref: number, projects: NamedProject[]): Need[] {
  const { projectKey, title } = getTask(ref);
  const project = projects.find(({ key }) => key === projectKey);
  const history = loadHistory(ref);
  const step = awaitedStep(history);
  const kind = step && KINDS[step.action];
  const last = history.runs.at(-1);
  if (!project || !last || !step || !kind || isOwnedByFlow(history)) return [];

  const about: Pick<Need, 'key' | 'project' | 'title' | 'subject'> = {
    key: `task:${ref}`,
    project: project.name,
    title,
    subject: { kind: 'task', ref },
  };
  const proof = choicesOf(history).find(({ action }) => action === 'accept')?.run;
  const problem = proof && sealProblemOf(proof);
  if (problem)
    return [{ ...about, kind: 'unverified', reason: problem, next: `agentctl verify-hash ${proof.id}`, offers: [] }];

  const { summary, reason } = describeAttempt(last);
  const reasons: Partial<Record<Need['kind'], string | null>> = {
    approval: 'Its work is deliverable, and waits for your review.',
    question: summary ?? reason,
  };
  const why = reasons[kind] ?? `Its attempts are spent. ${reason ?? ''}`.trim();
  return [{ ...about, kind, reason: why, next: step.command, offers: offersOnTask(history) }];
}

function longrunNeeds(session: Session): Need[] {
  const { root, objective, task, stretch } = session;
  const outcome = stretch.ending?.outcome;
  if (outcome === 'done' || outcome === 'stopped' || isSupervised(session)) return [];

  return [
    {
      key: `longrun:${root}`,
      kind: outcome === 'blocked' ? 'question' : 'halted',
      project: projectNameOf(task.projectKey),
      title: objective,
      reason: stretch.ending?.message ?? 'Its supervisor was interrupted.',
      next: stretch.ending === null ? commandFor('run', root) : stretch.ending.next,
      subject: { kind: 'plan' },
      offers: offersOnLongrun(session),
    },
  ];
}

async function phaseNeeds({ key, root, name }: NamedProject): Promise<Need[]> {
  return (await listPhases(root)).flatMap((phase): Need | [] => {
    if (phase.status !== 'error' && phase.status !== 'blocked') return [];

    const step = phase.steps.find(({ detail, status }) => detail !== null && status === phase.status);
    return {
      key: `phase:${key}:${phase.dir}`,
      kind: phase.status === 'blocked' ? 'question' : 'halted',
      project: name,
      title: step === undefined ? phase.phase : `${phase.phase}, step ${step.step}: ${step.name}`,
      reason: step?.detail ?? 'A step has stopped the phase.',
      next: `agentctl -C ${shellWord(root)} phase retry ${shellWord(phase.dir)}`,
      subject: { kind: 'plan' },
      offers: offersOnPhase(key, phase),
    };
  });
}

/** One for each project: its failures mostly share a cause, and one delivery clears them all. */
function notificationNeeds(projects: NamedProject[]): Need[] {
  const failed = failedNotifications();

  return projects.flatMap(({ key, root, name }): Need | [] => {
    const own = failed.filter(({ projectKey }) => projectKey === key);
    const latest = own.at(-1);
    if (latest === undefined) return [];

    const causes = latest.failures.map(({ channel, error }) => `${channel}: ${error}`).join('; ');
    const earlier = own.length > 1 ? ` ${plural(own.length - 1, 'earlier one')} failed too.` : '';
    return {
      key: `notification:${key}`,
      kind: 'notification',
      project: name,
      title: latest.title,
      reason: (deliveryBlocker(latest) ?? `Not every channel took it (${causes}).`) + earlier,
      next: `agentctl -C ${shellWord(root)} notify --status done --title Test --message Test`,
      subject: null,
      offers: [],
    };
  });
}
