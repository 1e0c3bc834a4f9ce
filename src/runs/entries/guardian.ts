import { text } from 'node:stream/consumers';
import { getRun } from '../../ledger/runs.ts';
import { waitUntil } from '../../system/clock.ts';
import { recoverIfAbandoned } from '../abandoned.ts';
import { hasLiveProcess } from '../locks.ts';

void guard(process.argv[2] ?? '');

async function guard(runId: string): Promise<void> {
  const wasToldToExit = (await text(process.stdin)) !== '';
  if (wasToldToExit) return;

  // The pipe can close a moment before the locks are released.
  await waitUntil(() => !hasLiveProcess(runId), 60_000);
  await recoverIfAbandoned(getRun(runId));
}
