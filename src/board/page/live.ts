import type { Activity } from '../../job/activity.ts';
import type { News } from '../news.ts';
import { ask, token } from './api.ts';
import { Store } from './store.ts';

export const connection = new Store<'connecting' | 'live' | 'lost' | 'refused'>('connecting');
/** Goes up whenever what the page shows may be out of date. */
export const changes = new Store(0);
export const feeds = new Store<Record<string, Activity[]>>({});

const LONGEST_SILENCE_MS = 7000;
const RETRY_MS = 1000;
const MOST_LINES = 200;
const MOST_FEEDS = 100;

let source: EventSource | undefined;
let timer: number | undefined;

export function noteChange(): void {
  changes.set(changes.value + 1);
}

/** A browser allows one address only six connections, so a hidden tab gives its own up. */
export function stayConnected(): void {
  document.addEventListener('visibilitychange', () => (document.hidden ? disconnect() : connect()));
  if (!document.hidden) connect();
}

function connect(): void {
  disconnect();
  source = new EventSource(`/api/events?token=${encodeURIComponent(token)}`);
  source.onopen = () => feeds.set({});
  source.onerror = lose;
  source.onmessage = ({ data }) => {
    connection.set('live');
    after(LONGEST_SILENCE_MS, lose);
    hear(JSON.parse(data));
  };
  after(LONGEST_SILENCE_MS, lose);
}

function disconnect(): void {
  source?.close();
  window.clearTimeout(timer);
}

/** An EventSource does not say why it failed, so a plain request finds out whether the token is the cause. */
async function lose(): Promise<void> {
  disconnect();
  if (connection.value !== 'refused') connection.set('lost');
  after(RETRY_MS, connect);

  const { problem } = await ask('/cost?days=1');
  if (problem?.code !== 'TOKEN_REFUSED') return;
  disconnect();
  connection.set('refused');
}

function hear(news: News): void {
  if (news.type === 'change') noteChange();
  if (news.type !== 'activity') return;

  const { [news.runId]: earlier = [], ...others } = feeds.value;
  const kept = Object.fromEntries(Object.entries(others).slice(-MOST_FEEDS));
  feeds.set({ ...kept, [news.runId]: [...earlier, ...news.lines].slice(-MOST_LINES) });
}

function after(milliseconds: number, action: () => void): void {
  window.clearTimeout(timer);
  timer = window.setTimeout(action, milliseconds);
}
