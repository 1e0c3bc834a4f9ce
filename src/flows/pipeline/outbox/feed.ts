import { closest } from 'fastest-levenshtein';
import { type PipelineEvent, selectedEvents } from '../../../ledger/pipeline/events.ts';
import { sleep } from '../../../system/clock.ts';
import { unique } from '../../../system/collections.ts';
import { usageError } from '../../../system/errors.ts';
import { oneLine } from '../../../system/text.ts';
import { EVENT_TYPES } from '../events.ts';
import { resumeDeliveries } from './webhook-sender.ts';

interface EventQuery {
  /** By default, every project. */
  projectId?: string | undefined;
  types?: string[] | undefined;
  /** Only events after this one. */
  cursor?: number | undefined;
  limit?: number | undefined;
}

const POLL_MS = 200;

/** Oldest first. */
export function readEvents({ projectId, types = [], cursor = 0, limit }: EventQuery) {
  const selection = { types: parseEventTypes(types), projectIds: projectId === undefined ? [] : [projectId] };
  const found = selectedEvents(selection, cursor, Number.isSafeInteger(limit) ? Number(limit) + 1 : undefined);
  const events = found.slice(0, limit);

  resumeDeliveries();
  return { events, next_cursor: events.at(-1)?.id ?? cursor, has_more: found.length > events.length };
}

/** Yields the stored events and then each new one, until the limit is reached or `signal` aborts. */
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

/** Refuses a misspelt type, since a filter with one would never match. */
export function parseEventTypes(names: readonly string[]): string[] {
  const unknown = names.find((name) => !EVENT_TYPES.some((type) => type === name));
  if (unknown === undefined) return unique(names);

  const name = oneLine(unknown, 60);
  const hint = `Did you mean ${closest(name, EVENT_TYPES)}? The types are: ${EVENT_TYPES.join(', ')}.`;
  throw usageError('USAGE', `"${name}" is not a type of event.`, hint);
}
