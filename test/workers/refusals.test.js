import { describe, expect, test } from 'vitest';
import { FIX } from '../support/sandbox.js';
import { AGENTS, standIn } from './stand-ins.js';

const errorWithoutAttempt = (workerError) => ({ status: 'ERROR', workerError, attemptCounted: false, exit: 4 });

describe.each(AGENTS)('%s', (kind) => {
  test('reports a usage limit with its reset time', async () => {
    const box = standIn(kind, `begin(); fail('Usage limit reached. Resets at 2099-01-02T03:04:05Z'); process.exit(1);`);

    expect(await box.run()).toMatchObject(
      errorWithoutAttempt({ code: 'RATE_LIMIT', resetAt: '2099-01-02T03:04:05.000Z' }),
    );
  });

  test('is stopped when it hangs on an empty balance', async () => {
    const box = standIn(kind, `begin(); fail('Credit balance is too low'); await hang();`);

    expect(await box.run()).toMatchObject(errorWithoutAttempt({ code: 'RATE_LIMIT' }));
  });
});

test.each([
  [
    'claude',
    'RATE_LIMIT',
    `print({ type: 'assistant', error: 'billing_error', message: { content: [{ type: 'text', text: 'No credit' }] } });`,
  ],
  ['codex', 'RATE_LIMIT', `print({ type: 'error', message: 'Quota exceeded. Check your plan and billing details.' });`],
  ['codex', 'AUTH', `setInterval(() => print({ type: 'error', message: 'Reconnecting... (status 401)' }), 50);`],
])('%s is stopped with %s though it never ends its turn', async (kind, code, events) => {
  expect(await standIn(kind, `begin(); ${events} await hang();`).run()).toMatchObject(errorWithoutAttempt({ code }));
});

test('codex lives on when a retry of its key succeeds after all', async () => {
  const box = standIn(
    'codex',
    `begin(); for (let n = 0; n < 3; n++) print({ type: 'error', message: 'Reconnecting... (status 401)' });
     use('make'); setTimeout(() => { ${FIX} finish(FIXED); }, 4000);`,
  );

  expect(await box.run()).toMatchObject({ status: 'SUCCESS' });
});

test.each([
  ['agy', '--print-timeout', `'flag provided but not defined: -print-timeout\\nUsage of agy:\\n  -model string'`],
  ['codex', '--output-schema', `"error: unexpected argument '--output-schema' found\\n\\nUsage: codex exec --json"`],
  ['claude', '--json-schema', `"error: unknown option '--json-schema'"`],
  ['gemini', '--skip-trust', `'Unknown arguments: skip-trust, skipTrust\\nOptions:\\n  --help\\n  --api-key'`],
  ['opencode', '--pure', `'Options:\\n  -h, --help\\n  --format\\n  --dir\\n  --auto\\n  --title'`],
])('an update of %s that removed %s is named, with its version', async (kind, flag, complaint) => {
  const result = await standIn(kind, `console.error(${complaint}); process.exit(2);`).run();

  expect(result).toMatchObject(errorWithoutAttempt({ code: 'WORKER_SETUP' }));
  expect(result.workerError.message).toContain(`${kind} 9.8.7 does not accept ${flag}:`);
});

test('a permission that opencode rejects by itself ends its turn, and is PERMISSION_DENIED', async () => {
  const box = standIn(
    'opencode',
    `begin(); event('tool_use', { tool: 'read', state: { error: 'The user rejected permission to use this specific tool call.' } });
     step('tool-calls');`,
  );

  expect(await box.run()).toMatchObject(errorWithoutAttempt({ code: 'PERMISSION_DENIED' }));
});
