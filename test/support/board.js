import { expect, onTestFinished } from 'vitest';
import { until } from './sandbox.js';

/** `agentctl ui` on a sandbox's home, for the length of one test. */
export async function openBoard(box, ...flags) {
  const { child, output, ended } = box.start(['ui', '--json', ...flags]);
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await ended;
  });
  await until(() => output.stdout.includes('\n'));

  const { url, port } = JSON.parse(output.stdout);
  const { origin, searchParams } = new URL(url);
  const token = searchParams.get('token');

  /** The answer's JSON, with the HTTP status as `http`. */
  async function ask(path, options) {
    const response = await fetch(`${origin}/api${path}`, { headers: { Authorization: `Bearer ${token}` }, ...options });
    const answer = { ...(await response.json()), http: response.status };
    return response.ok ? answer : box.mustBeRead(answer, ['http', 'error'], path);
  }

  const act = (offer, note, more) =>
    ask('/actions', { method: 'POST', body: JSON.stringify({ offer, note, ...more }) });
  async function needs() {
    const answer = await ask('/needs');
    expect(answer.http).toBe(200);
    return answer.needs;
  }
  return { url, port, origin, token, child, ended, ask, act, needs };
}
