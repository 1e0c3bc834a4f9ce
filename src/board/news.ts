import type { SSEStreamingApi } from 'hono/streaming';
import { type Activity, followActivity } from '../job/activity.ts';
import { ledgerRevision } from '../ledger/revision.ts';
import { liveRuns } from '../ledger/runs.ts';
import { runPath } from '../system/home.ts';

/** `change` carries nothing: the page asks again for what it shows, so a missed event loses nothing. */
export type News = { type: 'change' } | { type: 'beat' } | { type: 'activity'; runId: string; lines: Activity[] };

const POLL_MS = 250;
/** The page takes a longer silence for a lost connection. */
const POLLS_PER_BEAT = 8;
/** Plans in files and dead processes change without the ledger. */
const POLLS_PER_REFRESH = 40;
const MOST_LINES = 200;

export async function streamNews(stream: SSEStreamingApi): Promise<void> {
  const send = (news: News) => stream.writeSSE({ data: JSON.stringify(news) });
  let feeds = new Map<string, () => Activity[]>();
  let revision: string | undefined;

  for (let poll = 0; !stream.aborted; poll++) {
    const current = revisionIfReadable();

    if (current !== revision || poll % POLLS_PER_REFRESH === 0) {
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

/** The views report what is wrong with a ledger. The stream stays open, to tell when it is mended. */
function revisionIfReadable(): string | undefined {
  try {
    return ledgerRevision();
  } catch {
    return undefined;
  }
}
