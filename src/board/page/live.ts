import { useEffect, useState } from 'preact/hooks';
import type { Activity } from '../../job/activity.ts';
import type { BoardEvent } from '../events.ts';
import { callApi, type Reply, token, UNREACHABLE } from './api.ts';
import { Store } from './store.ts';

export const connection = new Store<'connecting' | 'live' | 'lost' | 'refused'>('connecting');
/** Goes up whenever what the page shows may be out of date. */
export const changes = new Store(0);
/** The latest activity of each live run, by its id. */
export const feeds = new Store<Record<string, Activity[]>>({});

const LONGEST_SILENCE_MS = 7000;
const RETRY_MS = 1000;
const MOST_LINES = 200;
const MOST_FEEDS = 100;

let source: EventSource | undefined;
let timer: number | undefined;

export function refreshViews(): void {
  changes.set(changes.value + 1);
}

/** A browser opens at most six connections to one server, so a hidden tab closes its event stream. */
export function stayConnected(): void {
  document.addEventListener('visibilitychange', () => (document.hidden ? disconnect() : connect()));
  if (!document.hidden) connect();
}

function connect(): void {
  disconnect();
  source = new EventSource(`/api/events?token=${encodeURIComponent(token)}`);
  source.onopen = () => feeds.set({});
  source.onerror = onConnectionLost;
  source.onmessage = ({ data }) => {
    connection.set('live');
    setTimer(LONGEST_SILENCE_MS, onConnectionLost);
    onEvent(JSON.parse(data));
  };
  setTimer(LONGEST_SILENCE_MS, onConnectionLost);
}

function disconnect(): void {
  source?.close();
  window.clearTimeout(timer);
}

/** An EventSource does not say why it failed, so a plain request finds out whether the token is the cause. */
async function onConnectionLost(): Promise<void> {
  disconnect();
  if (connection.value !== 'refused') connection.set('lost');
  setTimer(RETRY_MS, connect);

  const { problem } = await callApi('/cost?days=1');
  if (problem?.code !== 'TOKEN_REFUSED') return;
  disconnect();
  connection.set('refused');
}

function onEvent(event: BoardEvent): void {
  if (event.type === 'change') refreshViews();
  if (event.type !== 'activity') return;

  const { [event.runId]: earlier = [], ...others } = feeds.value;
  const kept = Object.fromEntries(Object.entries(others).slice(-MOST_FEEDS));
  feeds.set({ ...kept, [event.runId]: [...earlier, ...event.lines].slice(-MOST_LINES) });
}

function setTimer(milliseconds: number, action: () => void): void {
  window.clearTimeout(timer);
  timer = window.setTimeout(action, milliseconds);
}

export type Fetched<Data> = Partial<Reply<Data>>;

/** The shortest time between two fetches of one path. */
const PAUSE_MS = 400;

/** Fetches `path`, and again after each change unless `isLive` is false. The last data stays until the next has arrived. */
export function useData<Data>(path: string, { isLive = true } = {}): Fetched<Data> {
  const [state, setState] = useState<Fetched<Data>>({});

  useEffect(() => {
    let isMounted = true;
    let isFetching = false;
    let hasData = false;

    async function refresh() {
      if (isFetching || (hasData && !isLive)) return;

      isFetching = true;
      const fetchedAt = changes.value;
      const reply = await callApi<Data>(path);
      if (!isMounted) return;

      // The header already reports a lost connection, so the view keeps its data instead of showing the error.
      const isDisconnected = reply.problem === UNREACHABLE || reply.problem?.code === 'TOKEN_REFUSED';
      setState((last) => (isDisconnected && last.data !== undefined ? last : reply));
      hasData = reply.problem === undefined;

      await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
      isFetching = false;
      if (isMounted && changes.value !== fetchedAt) await refresh();
    }

    const unsubscribe = changes.subscribe(refresh);
    refresh();
    return () => {
      isMounted = false;
      unsubscribe();
    };
  }, [path, isLive]);

  return state;
}
