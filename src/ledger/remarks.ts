import { timestamp } from '../system/clock.ts';
import { select } from './database.ts';
import { recordEvent } from './events.ts';
import type { RunRecord } from './runs.ts';

/** Who stepped in after a run, or into it, and why. No rule depends on it. */
export interface Remark {
  action: string;
  runId: string;
  by: string;
  note: string | null;
  at: string;
}

export function recordRemark(run: RunRecord, remark: Pick<Remark, 'action' | 'by' | 'note'>, at = timestamp()): void {
  recordEvent('task:remark', run, { ...remark, runId: run.id, at } satisfies Remark);
}

export function remarksOf(taskRef: number): Remark[] {
  const sql = "SELECT payload FROM events WHERE taskRef = ? AND type = 'task:remark' ORDER BY id";
  return select<{ payload: string }>(sql, taskRef).map(({ payload }) => JSON.parse(payload));
}
