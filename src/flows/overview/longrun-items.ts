import { fullTaskName } from '../../attempts/history.ts';
import { findTask } from '../../ledger/tasks.ts';
import { forAnyFolder } from '../../system/any-folder.ts';
import type { LongrunRecord } from '../longrun/record.ts';
import { type LongrunWaitState, longrunWaiting } from '../longrun/waiting.ts';
import type { AvailableAction } from './actions.ts';
import type { InboxItem } from './inbox-item.ts';
import { projectNameOf } from './sources.ts';
import { LONGRUN_WAYS } from './ways-on.ts';

const KINDS: Record<LongrunWaitState, InboxItem['kind']> = {
  blocked: 'question',
  fulfilled: 'question',
  held: 'approval',
  obstacle: 'obstacle',
  limit: 'halted',
  failed: 'halted',
  stopped: 'paused',
  interrupted: 'interrupted',
};

/** What a long run needs from a person, if anything. */
export function longrunItems(session: LongrunRecord): InboxItem[] {
  const { root, objective, task } = session;
  const waiting = longrunWaiting(session);
  if (waiting === null || waiting.isDismissed) return [];

  const { state, reason, next } = forAnyFolder(waiting, { root });
  const held = state === 'held' ? findTask(task) : undefined;
  const about = { key: `longrun:${root}`, project: projectNameOf(task.projectKey), title: objective };
  const subject = held ? ({ kind: 'task', ref: held.ref } as const) : ({ kind: 'plan' } as const);
  return [{ ...about, kind: KINDS[state], state, reason, next, subject, offers: actionsOnLongrun(session) }];
}

export function actionsOnLongrun(session: LongrunRecord): AvailableAction[] {
  const waiting = longrunWaiting(session);
  if (waiting === null) return [];

  const about = { projectKey: session.task.projectKey, task: fullTaskName(session.task), version: waiting.version };
  const ways = LONGRUN_WAYS[waiting.state].filter((action) => action !== 'dismiss' || !waiting.isDismissed);
  return ways.map((action) => ({ on: 'longrun', action, ...about }));
}
