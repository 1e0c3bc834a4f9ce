import { openBoard } from '../support/board.js';
import { factsOfValue } from './facts.js';

const WITHOUT_ID = ['/', '/page.js', '/style.css', '/icon.svg', '/api/events', '/api/runs', '/api/cost'];
const OVERVIEWS = ['/api/plans', '/api/needs'];
/** Each is sent a value that no run matches or that is refused, so one that is read changes the answer. */
const QUERIES = { '/runs': ['projectKey', 'status', 'worker', 'taskType', 'text', 'page'], '/cost': ['days'] };

/** The board cannot list its routes, so each is asked: about a run that can be accepted, and about a pipeline's task. */
export async function routeFacts(box, { runId, planTaskId }) {
  const { board, ask, facts } = await boardRecorder(box);

  for (const route of [...WITHOUT_ID, ...OVERVIEWS]) await ask(route);
  const { run, offers = [] } = await ask('/api/runs/:id', runId);
  for (const view of ['diff', 'task-diff', 'log']) await ask(`/api/runs/:id/${view}`, runId);
  await ask('/api/tasks/:id', run?.taskRef);
  for (const route of ['/api/plan-tasks/:id', '/api/plan-tasks/:id/diff']) await ask(route, planTaskId);

  for (const [route, parameters] of Object.entries(QUERIES)) {
    const unfiltered = JSON.stringify(await board.ask(route));
    for (const parameter of parameters) {
      const filtered = JSON.stringify(await board.ask(`${route}?${parameter}=no-such-value`));
      if (filtered !== unfiltered) facts.push(`GET /api${route}: reads ?${parameter}`);
    }
  }

  const offer = offers.find(({ action }) => action === 'accept');
  await ask('/api/actions', '', { method: 'POST', body: JSON.stringify({ offer, note: 'Fine.' }) });
  return facts;
}

/** The routes whose answers have other fields for each kind of flow. */
export async function overviewFacts(box) {
  const { ask, facts } = await boardRecorder(box);
  for (const route of OVERVIEWS) await ask(route);
  return facts;
}

async function boardRecorder(box) {
  const board = await openBoard(box);
  const facts = factsOfValue('ui $', { url: board.url, port: board.port });

  async function ask(route, id, { method = 'GET', body } = {}) {
    const headers = { Authorization: `Bearer ${board.token}` };
    const response = await fetch(board.origin + route.replace(':id', id), { method, headers, body });
    const [type] = response.headers.get('Content-Type').split(';');
    const value = type === 'application/json' ? await response.json() : await response.body.cancel();

    facts.push(`${method} ${route}: ${response.status} ${type}`);
    if (value !== undefined) facts.push(...factsOfValue(`${method} ${route} $`, value));
    return value;
  }
  return { board, ask, facts };
}
