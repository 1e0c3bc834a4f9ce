import { type PipelineEvent, selectedEvents } from '../../../ledger/pipeline/events.ts';
import { sleep } from '../../../system/clock.ts';
import { resumeDeliveries } from './courier.ts';
import { knownTypes } from './event-types.ts';

export interface EventQuery {
  /** Without it, every project. */
  projectId?: string | undefined;
  types?: string[] | undefined;
  /** Only events after this one. */
  cursor?: number | undefined;
  limit?: number | undefined;
}

export interface EventPage {
  events: PipelineEvent[];
  next_cursor: number;
  has_more: boolean;
}

const POLL_MS = 200;

/** Oldest first. */
export function readEvents({ projectId, types = [], cursor = 0, limit }: EventQuery): EventPage {
  const selection = { types: knownTypes(types), projectIds: projectId === undefined ? [] : [projectId] };
  const found = selectedEvents(selection, cursor, Number.isSafeInteger(limit) ? Number(limit) + 1 : undefined);
  const events = found.slice(0, limit);

  resumeDeliveries();
  return { events, next_cursor: events.at(-1)?.id ?? cursor, has_more: found.length > events.length };
}

/** What there is, and then each event as it happens, until the limit or the signal. */
export async function* followEvents(query: EventQuery, signal: AbortSignal): AsyncGenerator<PipelineEvent> {
  let { cursor, limit = Number.POSITIVE_INFINITY } = query;

  while (!signal.aborted) {
    const page = readEvents({ ...query, cursor, limit });
    yield* page.events;

    cursor = page.next_cursor;
    limit -= page.events.length;
    if (limit === 0) return;
    await sleep(POLL_MS, undefined, { signal }).catch(() => {});
  }
}
