import { Store } from './store.ts';

export type Route = ReturnType<typeof currentRoute>;

/** The route is the part of the URL after `#`, so that the token before it is still there on a reload. */
export const route = new Store(currentRoute());
window.addEventListener('hashchange', () => route.set(currentRoute()));

export function queryString(query: Record<string, string>): string {
  const text = new URLSearchParams(Object.entries(query).filter(([, value]) => value !== '')).toString();
  return text && `?${text}`;
}

/** Changes the view's settings without a new entry in the history. */
export function setQuery(query: Record<string, string>): void {
  history.replaceState(null, '', `#/${route.value.section}${queryString(query)}`);
  route.set(currentRoute());
}

function currentRoute() {
  const [path = '', query] = location.hash.split('?');
  const [, section = '', id = ''] = path.split('/');
  return { section, id: encodeURIComponent(id), query: Object.fromEntries(new URLSearchParams(query)) };
}
