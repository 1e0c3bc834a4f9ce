import { expect, test } from 'vitest';
import { classifyError } from '../../src/workers/failures.ts';
import { resetTimeIn } from '../../src/workers/reset-time.ts';

test.each([
  ['unexpected status 401 Unauthorized: no', 'AUTH'],
  ['Not logged in · Please run /login', 'AUTH'],
  ['You’ve hit your usage limit.', 'RATE_LIMIT'],
  ['Credit balance is too low', 'RATE_LIMIT'],
  ['We’re currently experiencing high demand', 'PROVIDER_DOWN'],
  ['stream disconnected before completion', 'PROVIDER_DOWN'],
  ["error: unknown option '--api-key'", 'WORKER_SETUP'],
  ['No conversation found with session ID: 1', 'WORKER_SETUP'],
  ['panicked at main.rs:401', 'WORKER_CRASHED'],
])('"%s" is %s, with a hint', (message, code) => {
  expect(classifyError({ name: 'mine', kind: 'codex' }, { message })).toMatchObject({
    code,
    message: expect.stringContaining(message),
    hint: expect.stringMatching(/\w/),
  });
});

test.each([
  ['Try again in 1 hour 30 minutes.', new Date(2030, 0, 10, 13, 30)],
  ['Your quota will reset after 2h5m10s.', new Date(2030, 0, 10, 14, 5, 10)],
  ['Try again at Jan 12th, 2030 12:57 PM.', new Date(2030, 0, 12, 12, 57, 59)],
  ['You have hit your limit · resets 3am', new Date(2030, 0, 11, 3, 0, 59)],
  ['Resets at 2030-02-01T00:00:00Z', new Date('2030-02-01T00:00:00Z')],
  ['Try again later.', null],
])('the reset time in "%s" is read', (message, time) => {
  expect(resetTimeIn(message, new Date(2030, 0, 10, 12))).toBe(time?.toISOString() ?? null);
});
