import { loadHistory } from '../attempts/history.ts';
import { holdOn } from '../evidence/describe-proof.ts';
import type { Result } from '../evidence/result.ts';
import { getRun } from '../ledger/runs.ts';
import { earlierWorkOf, positionAfter } from '../runs/earlier-work.ts';
import { changesSinceOrigin } from '../verdict/changes.ts';
import { diffOf, workLeftBy } from './current-work.ts';

/** Enough for a terminal or a pull request. The whole diff has the rest. */
const SHORT_DIFF_BYTES = 8 * 1024;

/**
 * The edits to tests for which a run's work is held, as a diff for a reader. Old files come first, so that new tests
 * cannot push them past the limit. Empty if there are none, or `gc` has freed the snapshots.
 */
export async function readTestEdits(result: Result, limit = SHORT_DIFF_BYTES): Promise<string> {
  const files = new Set(holdOn(result)?.testFiles);
  if (files.size === 0) return '';

  const run = getRun(result.runId);
  const history = loadHistory(run.taskRef);
  const work = workLeftBy(run, history);
  if (work === undefined) return '';

  // The proof also puts back a test that somebody else has edited since the task began.
  const earlier = earlierWorkOf(history, run.workspace, positionAfter(run.sequence));
  const edits = changesSinceOrigin(earlier, [], work.snapshot, work).filter(({ path }) => files.has(path));
  const old = await diffOf({ ...work, changes: edits.filter(({ before }) => before !== null) }, limit);
  const room = Math.max(0, limit - Buffer.byteLength(old));
  return old + (await diffOf({ ...work, changes: edits.filter(({ before }) => before === null) }, room));
}
