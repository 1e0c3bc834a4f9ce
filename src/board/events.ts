import type { SSEStreamingApi } from 'hono/streaming';
import { type Activity, followActivity } from '../job/activity.ts';
import { ledgerRevision } from '../ledger/database.ts';
import { liveRuns } from '../ledger/runs.ts';
import { runPath } from '../system/home.ts';

/** `change` has no details: the page fetches again what it shows, so a missed event loses nothing. `beat` is a heartbeat. */
export type BoardEvent = { type: 'change' } | { type: 'beat' } | { type: 'activity'; runId: string; lines: Activity[] };

const POLL_MS = 250;
/** Without a heartbeat, the page would think that the connection is lost. */
const POLLS_PER_BEAT = 8;
/** `change` is also sent at intervals, because editing a plan's file or the death of a process does not touch the ledger. */
const POLLS_PER_REFRESH = 40;
/** And once more soon after the ledger has changed, because a flow ends, and frees its lock, a moment after its last run. */
const POLLS_UNTIL_REPEAT = 6;
const MOST_LINES = 200;

export async function streamEvents(stream: SSEStreamingApi): Promise<void> {
  const send = (event: BoardEvent) => stream.writeSSE({ data: JSON.stringify(event) });
  let feeds = new Map<string, () => Activity[]>();
  let revision: string | undefined;
  let repeatAt = -1;

  for (let poll = 0; !stream.aborted; poll++) {
    const current = revisionIfReadable();
    if (current !== revision && poll > 0) repeatAt = poll + POLLS_UNTIL_REPEAT;

    if (current !== revision || poll === repeatAt || poll % POLLS_PER_REFRESH === 0) {
      const live = current === undefined ? [] : liveRuns();
      feeds = new Map(live.map(({ id }) => [id, feeds.get(id) ?? followActivity(runPath(id))]));
      revision = current;
      await send({ type: 'change' });
    } else if (poll % POLLS_PER_BEAT === 0) {
      await send({ type: 'beat' });
    }

    for (const [runId, readFeed] of feeds) {
      const lines = readFeed().slice(-MOST_LINES);
      if (lines.length > 0) await send({ type: 'activity', runId, lines });
    }
    await stream.sleep(POLL_MS);
  }
}

/** A damaged ledger is reported by the other routes. The stream stays open, so that the page learns when it is repaired. */
function revisionIfReadable(): string | undefined {
  try {
    return ledgerRevision();
  } catch {
    return undefined;
  }
}
