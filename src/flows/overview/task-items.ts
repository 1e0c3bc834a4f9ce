import { loadHistory } from '../../attempts/history.ts';
import type { TaskHistory } from '../../attempts/task-state.ts';
import { countFindings } from '../../evidence/describe-review.ts';
import type { NextStep } from '../../evidence/result.ts';
import { goalRecordOf, rivalsOf } from '../../ledger/goals.ts';
import type { RunRecord } from '../../ledger/runs.ts';
import { getTask, type TaskRecord } from '../../ledger/tasks.ts';
import { openFindingsOf } from '../../runs/notes/findings.ts';
import { forAnyFolder } from '../../system/any-folder.ts';
import { shellWord } from '../../system/text.ts';
import { awaitedStep, isOwnedByFlow, runToDeliver } from '../../tasks/choices.ts';
import { describeAttempt } from '../../tasks/describe.ts';
import { quickObstacleOf } from '../../tasks/obstacles.ts';
import { questionOf } from '../../tasks/question.ts';
import { blockingFindings } from '../../workers/answer/answer.ts';
import { isGoalBeingSolved } from '../runtime/task-locks.ts';
import { actionsOnTask } from './actions.ts';
import type { InboxItem } from './inbox-item.ts';
import type { NamedProject } from './sources.ts';

type Need = Pick<InboxItem, 'kind' | 'reason' | 'next'>;

const KINDS: Partial<Record<NextStep['action'], InboxItem['kind']>> = {
  deliver: 'approval',
  answer: 'question',
  takeover: 'takeover',
  halt: 'halted',
};

/** What a task that no flow owns needs from a person, if anything. */
export function taskItems(task: TaskRecord, projects: NamedProject[]): InboxItem[] {
  const { ref, projectKey, title } = task;
  const project = projects.find(({ key }) => key === projectKey);
  const history = loadHistory(ref);
  const last = history.runs.at(-1);
  if (!project || !last || isOwnedByFlow(history) || isGoalBeingSolved(task)) return [];

  const about = { key: `task:${ref}`, project: project.name, title, subject: { kind: 'task', ref } } as const;
  const obstacle = quickObstacleOf(history);
  if (obstacle === null) {
    const need = needOf(history, last);
    if (need === null) return [];
    const { next } = forAnyFolder(need, project);
    return [{ ...about, ...need, next, offers: actionsOnTask(history, null) }];
  }

  const { kind, message: reason, next } = forAnyFolder(obstacle, project);
  // Whoever undid the work has decided on it.
  if (kind === 'undone') return [];
  const offers = kind === 'unverified' ? [] : actionsOnTask(history, obstacle);
  return [{ ...about, kind: kind === 'refused' ? 'obstacle' : kind, reason, next, offers }];
}

function needOf(history: TaskHistory, last: RunRecord): Need | null {
  const step = awaitedStep(history);
  const kind = step && KINDS[step.action];
  const show = `agentctl task show ${shellWord(history.name)}`;
  const { summary, reason, mayBeDoneAlready } = describeAttempt(last);

  if (!step || !kind) {
    // Nobody may be watching a goal, and nothing else will retry it.
    const hasStopped = !last.deliverable && last.errorCode !== 'CANCELLED' && goalRecordOf(last.taskRef);
    return hasStopped ? { kind: 'failed', reason: reason ?? 'It has stopped.', next: show } : null;
  }
  const next = step.command;
  if (kind === 'question')
    return { kind, reason: (mayBeDoneAlready ? reason : (questionOf(last) ?? summary ?? reason)) ?? '', next };
  if (kind !== 'approval') return { kind, reason: `Its attempts are spent. ${reason ?? ''}`.trim(), next };

  const findings = blockingFindings({ findings: openFindingsOf(history) });
  if (findings.length > 0)
    return { kind: 'findings', reason: `Its checks pass, but a review has ${countFindings(findings)}.`, next: show };

  const { held, proofSummary } = describeAttempt(runToDeliver(history) ?? last);
  const waits = held
    ? 'Its checks pass, but the work is held for a look.'
    : 'Its checks passed, and the work waits for your review.';
  return { kind, reason: proofSummary === null ? waits : `${waits} ${proofSummary}.`, next };
}

/** The tasks of one race need one decision, so they become one item. A task whose rivals need none keeps its own. */
export function oneForEachRace(items: InboxItem[]): InboxItem[] {
  const refs = new Set(items.map(({ subject }) => (subject?.kind === 'task' ? subject.ref : null)));

  return items.flatMap((item): InboxItem | [] => {
    if (item.subject?.kind !== 'task') return item;
    const { ref } = item.subject;
    const rivals = rivalsOf(getTask(ref)).filter((other) => refs.has(other));
    if (rivals.length === 0) return item;
    if (rivals.some((other) => other < ref)) return [];

    const reason = `${rivals.length + 1} workers have ended. Compare their work, and accept one.`;
    return { ...item, kind: 'race', reason, next: null, subject: { kind: 'race', ref }, offers: [] };
  });
}
