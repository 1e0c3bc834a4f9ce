import { text } from 'node:stream/consumers';
import { getRun } from '../../ledger/runs.ts';
import { waitUntil } from '../../system/clock.ts';
import { isAttended } from '../liveness.ts';
import { settle } from '../settle.ts';

void guard(process.argv[2] ?? '');

async function guard(runId: string): Promise<void> {
  const wasSentHome = (await text(process.stdin)) !== '';
  if (wasSentHome) return;

  // The pipe can close a moment before the locks are released.
  await waitUntil(() => !isAttended(runId), 60_000);
  await settle(getRun(runId));
}
