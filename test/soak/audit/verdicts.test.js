import { expect, test } from 'vitest';
import { sandbox } from '../../support/sandbox.js';
import { auditVerdicts } from './verdicts.js';

const RUN = {
  id: 'one',
  sequence: 1,
  worker: 'script',
  root: '/a',
  contractPath: '/a/c',
  runnerPid: 7,
  createdAt: '5',
};
const UNCLAIMED = { runnerPid: null };
const RUNNER = { target: 'runner', runId: 'one' };
const WORKER = { target: 'worker', runId: 'one' };
const CLI = { target: 'cli', root: '/a', args: ['dispatch', '/a/c', '--wait'], startedAt: '4', killedAt: '6' };
const FLOW = { ...CLI, target: 'phase', args: ['phase', 'run'] };

function problemsWith(code, { kill, notes = '', ...differences }) {
  const box = sandbox({ git: false });
  box.write(`${box.signals}/one`, notes);
  const run = { ...RUN, ...differences, result: { workerError: { code, message: 'It failed.' } } };
  return auditVerdicts({ box, kills: kill ? [kill] : [] }, [run]);
}

test.each([
  ['INTERRUPTED', 'its runner was killed', { kill: RUNNER }],
  ['INTERRUPTED', 'its command was killed before the handover', { kill: CLI, ...UNCLAIMED }],
  ['INTERRUPTED', 'its flow was killed before the handover', { kill: FLOW, ...UNCLAIMED }],
  ['WORKER_CRASHED', 'its worker was killed', { kill: WORKER }],
  ['STATE_INVALID', 'its worker was killed at the notebook', { kill: WORKER, notes: 'notebook' }],
  ['CHECK_FAILED', 'no worker has run yet', { worker: 'none' }],
])('a run may end as %s if %s', (code, _, circumstances) => {
  expect(problemsWith(code, circumstances)).toEqual([]);
});

test.each([
  ['INTERRUPTED', "another run's runner was killed", { kill: { ...RUNNER, runId: 'other' } }],
  ['INTERRUPTED', 'only its worker was killed', { kill: WORKER }],
  ['INTERRUPTED', 'its command was killed after the handover', { kill: CLI }],
  ['INTERRUPTED', 'an earlier command was killed', { kill: { ...CLI, killedAt: '4' }, ...UNCLAIMED }],
  ['INTERRUPTED', "another contract's command was killed", { kill: CLI, contractPath: '/a/d', ...UNCLAIMED }],
  ['INTERRUPTED', "another project's flow was killed", { kill: FLOW, root: '/b', ...UNCLAIMED }],
  ['WORKER_CRASHED', 'only its runner was killed', { kill: RUNNER }],
  ['STATE_INVALID', 'its worker never got to the notebook', { kill: WORKER }],
  ['SCOPE_VIOLATION', 'its worker kept to the scope', { notes: 'bad' }],
  ['CHECK_FAILED', 'its work was good', { notes: 'good' }],
  ['INTERNAL', 'its runner was killed', { kill: RUNNER }],
])('a run may not end as %s if %s', (code, _, circumstances) => {
  expect(problemsWith(code, circumstances)).toEqual([expect.stringContaining(`Run one ended as ${code}, which`)]);
});
