import fs from 'node:fs';
import { expect, test } from 'vitest';
import { codesOf, FIX } from '../support/sandbox.js';
import { standIn } from './stand-ins.js';

/** `handlers` replace those of an agent that fixes the sum. Each gives a result, or throws an error's fields. */
const acpAgent = (handlers, config) =>
  standIn(
    'acp',
    `import readline from 'node:readline';
     const send = (message) => print({ jsonrpc: '2.0', ...message });
     const update = (update) => send({ method: 'session/update', params: { sessionId: 's1', update } });
     const say = (value) => update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: JSON.stringify(value) } });
     const finish = (value, usage) => { if (value) say(value); return { stopReason: 'end_turn', usage }; };
     const options = ['allow_always', 'allow_once', 'reject_once'].map((kind) => ({ optionId: kind, name: kind, kind }));
     const waiting = [];
     const ask = (call) => new Promise((resolve) => {
       const id = waiting.push(({ outcome }) => resolve(outcome.optionId)) - 1;
       send({ id, method: 'session/request_permission', params: { sessionId: 's1', options, toolCall: { toolCallId: 't' + id, ...call } } });
     });
     const edit = (...paths) => ask({ kind: 'edit', locations: paths.map((path) => ({ path })) });
     const handlers = {
       initialize: () => ({ protocolVersion: 1, agentCapabilities: { loadSession: true } }),
       'session/new': () => ({ sessionId: 's1' }),
       'session/prompt': () => { ${FIX} return finish(FIXED); },
       ${handlers}
     };
     console.log('A banner, which is no message');
     readline.createInterface(process.stdin).on('line', async (line) => {
       const { id, method, params, result } = JSON.parse(line);
       if (!method) return waiting[id](result);
       try {
         if (!handlers[method]) throw { code: -32601, message: 'Method not found' };
         const result = await handlers[method](params);
         if (id !== undefined) send({ id, result });
       } catch (error) { send({ id, error }); }
     });`,
    config,
  );

const RESUME = { session_id: 's1', session_reason: 'It knows the code.' };
const [YES, NO] = ['allow_once', 'reject_once'];

/** The answers to these requests, in a run of that contract. */
async function answersTo(requests, contract, prepare) {
  const box = acpAgent(`'session/prompt': async () => {
    signal('answers', JSON.stringify(await Promise.all([${requests.join(', ')}]))); return finish(FIXED); }`);
  await prepare?.(box);
  await box.run(contract);
  return JSON.parse(await box.signalled('answers'));
}

test('permission requests are answered from the contract, one call at a time', async () => {
  const expected = {
    "edit(process.cwd() + '/src/sum.js')": YES,
    "edit('src/new/file.js')": YES,
    "ask({ kind: 'execute', title: 'npm test' })": YES,
    "edit('README.md')": NO,
    "edit('src/keys.js')": NO,
    "edit('src/.env')": NO,
    "edit('src/../../elsewhere')": NO,
    "edit('src/link/sum.test.js')": NO,
    'edit()': NO,
    "ask({ kind: 'move', locations: [{ path: 'src/sum.js' }, { path: 'sum.js' }] })": NO,
    "ask({ kind: 'other', content: [{ type: 'diff', path: 'README.md', newText: '' }] })": NO,
    "(update({ sessionUpdate: 'tool_call', toolCallId: 'told', title: 'Delete', kind: 'delete', locations: [{ path: 'README.md' }] }), ask({ toolCallId: 'told' }))":
      NO,
    "ask({ kind: 'switch_mode' })": NO,
  };
  const requests = Object.keys(expected);

  const answers = await answersTo(requests, { out_of_scope: ['src/keys.js'] }, (box) =>
    fs.symlinkSync('../test', box.path('src/link')),
  );

  expect(Object.fromEntries(requests.map((request, at) => [request, answers[at]]))).toEqual(expected);
});

test.each([
  ['validation', [NO, YES, YES]],
  ['review', [NO, NO, YES]],
])('a %s is answered %j for a write, a command and a read', async (type, expected) => {
  const requests = ["edit('src/sum.js')", "ask({ kind: 'execute' })", "ask({ kind: 'read' })"];

  expect(await answersTo(requests, { task_type: type })).toEqual(expected);
});

test('a file that stands against the task may be written, so that it can be put back', async () => {
  const answers = await answersTo(["edit('README.md')", "edit('package.json')"], {}, (box) => {
    box.worker(`write('README.md', 'Mine.'); answer();`);
    return box.run({ worker: 'script' });
  });

  expect(answers).toEqual([YES, NO]);
});

test('a denied write with no answer after it is PERMISSION_DENIED', async () => {
  const box = acpAgent(`'session/prompt': async () => { say(FIXED); await edit('README.md'); return finish(); }`);

  expect((await box.run()).workerError).toEqual({
    code: 'PERMISSION_DENIED',
    message: expect.stringContaining('README.md'),
  });
});

test('replayed history is neither the answer nor usage, even when it comes after the load has been answered', async () => {
  const box = acpAgent(`
    'session/load': () => { say(FIXED); setImmediate(() => say(FIXED)); return {}; },
    'session/prompt': () => finish(undefined, { inputTokens: 900, outputTokens: 90, totalTokens: 990 })`);

  expect(await box.run(RESUME)).toMatchObject({
    sessionId: 's1',
    claimed: { modifiedFiles: [] },
    tokenUsage: { total: null },
  });
});

test.each([
  ['apart from', 1000],
  ['within', 1300],
])('cached tokens that are counted %s the input are counted once', async (_, inputTokens) => {
  const usage = { inputTokens, cachedReadTokens: 300, outputTokens: 50, totalTokens: 1350 };
  const box = acpAgent(`'session/prompt': () => finish(FIXED, ${JSON.stringify(usage)})`);

  expect((await box.run()).tokenUsage).toMatchObject({ input: 1300, cachedInput: 300, output: 50 });
});

test.each([
  ['has lost the conversation', `'session/load': () => { throw { code: -32603, message: 'Internal error' }; }`],
  ['cannot load one', 'initialize: () => ({ protocolVersion: 1 })'],
])('an agent that %s starts afresh', async (_, handlers) => {
  const result = await acpAgent(handlers).run(RESUME);

  expect(result.status).toBe('SUCCESS');
  expect(codesOf(result.warnings)).toEqual(['SESSION_NOT_RESUMED']);
});

test.each([
  ['AUTH', `'session/new': () => { throw { code: -32000, message: 'Required' }; }`],
  ['RATE_LIMIT', `'session/prompt': () => { throw { code: 429, message: 'Later' }; }`],
  ['WORKER_SETUP', 'initialize: () => ({ protocolVersion: 99 })'],
  ['WORKER_CRASHED', `'session/prompt': () => { say(FIXED); process.exit(0); }`],
  ['WORKER_CRASHED', `'session/prompt': () => { say(FIXED); return { stopReason: 'max_tokens' }; }`],
  ['WORKER_CRASHED', `'session/new': () => null`],
])('it is %s with %s', async (code, handlers) => {
  expect((await acpAgent(handlers).run()).workerError.code).toBe(code);
});

test('a model that the agent cannot be given is refused, not ignored', async () => {
  const { workerError } = await acpAgent('').run({ model: 'large' });

  expect(workerError).toEqual({ code: 'WORKER_SETUP', message: expect.stringContaining('the model large') });
});

test('a cancellation reaches the agent in its own protocol', async () => {
  const box = acpAgent(
    `'session/prompt': async () => { signal('working'); await waitFor('asked'); return { stopReason: 'cancelled' }; },
     'session/cancel': ({ sessionId }) => signal('asked', sessionId)`,
    { graceSeconds: 2 },
  );
  const runId = await box.dispatch();
  await box.signalled('working');

  await box.cli(['cancel', runId]);

  expect(await box.json(['await', runId])).toMatchObject({ workerError: { code: 'CANCELLED' }, sessionId: 's1' });
  expect(await box.signalled('asked')).toBe('s1');
});
