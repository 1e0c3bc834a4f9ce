import { expect, test } from 'vitest';
import { decideAdmission } from '../../src/attempts/admission.ts';
import { nextStep } from '../../src/attempts/next-step.ts';

const FAILED = { deliverable: false, errorCode: 'CHECK_FAILED' };
const PASSED = { deliverable: true, errorCode: null };
const unspent = (errorCode) => ({ deliverable: false, errorCode, attemptCounted: false });
const validation = (ending, inTakeover = false) => ({ ...ending, taskType: 'validation', inTakeover });
const review = (ending) => ({ ...ending, taskType: 'review', checkCount: 0 });

const SPENT = [FAILED, FAILED];
const HALTED = [...SPENT, ...Array(3).fill(validation(FAILED, true))];

/** A task with a cap of two, whose runs r1, r2 and so on have ended in these ways. */
const historyOf = (endings, ...decisions) => ({
  name: 'core/sum',
  decisions: decisions.map((kind) => ({ kind })),
  runs: endings.map((ending, index) => ({
    id: `r${index + 1}`,
    cycle: 1,
    taskType: 'implementation',
    purpose: 'work',
    inTakeover: false,
    maxAttempts: 2,
    attemptCounted: true,
    checkCount: 1,
    finishedAt: 'earlier',
    ...ending,
  })),
});

test.each([
  ['work that passed', [PASSED], 'deliver', 'agentctl accept r1'],
  ['work that passed on its last attempt', [FAILED, PASSED], 'deliver', 'agentctl accept r2'],
  ['a review of work', [PASSED, review(PASSED)], 'deliver', 'agentctl report r2'],
  ['a failure', [FAILED], 'retry', 'agentctl retry r1 --dispatch'],
  ['a failed validation', [PASSED, validation(FAILED)], 'retry', 'agentctl retry r1 --dispatch'],
  ['a question', [unspent('NEEDS_INPUT')], 'answer', 'agentctl retry r1 --note "<your answer>" --dispatch'],
  ['a usage limit', [FAILED, unspent('RATE_LIMIT')], 'wait', 'the same command'],
  ['a missing login', [unspent('AUTH')], 'fix-setup', 'the same command'],
  ['the last attempt', SPENT, 'takeover', 'agentctl takeover core/sum'],
  ['the last review', [review(FAILED), review(FAILED)], 'halt', 'agentctl task show core/sum'],
  ["the takeover's last run", HALTED, 'halt', 'agentctl task show core/sum'],
])('the step after %s is the documented one', (_, endings, action, command) => {
  const history = historyOf(endings);

  expect(nextStep(history.runs.at(-1), history, { repeat: 'the same command', needsNote: false })).toEqual({
    action,
    command,
  });
});

const admit = (history, taskType, purpose = 'work') => decideAdmission(history, { taskType, purpose, hasWorker: true });

test.each([
  ['TAKEOVER_REQUIRED', 'implementation', historyOf(SPENT)],
  ['TAKEOVER_REQUIRED', 'implementation', historyOf([FAILED, { finishedAt: null }])],
  ['ATTEMPTS_EXHAUSTED', 'review', historyOf([review(FAILED), review(FAILED)])],
  ['TASK_HALTED', 'review', historyOf(HALTED)],
  ['TASK_CLOSED', 'implementation', historyOf([PASSED], 'accepted')],
  ['TASK_CLOSED', 'implementation', historyOf([FAILED], 'closed')],
])('%s refuses another %s (case %#)', (code, taskType, history) => {
  expect(() => admit(history, taskType)).toThrow(expect.objectContaining({ code, exitCode: 3 }));
});

test('runs that used no attempt leave the cap alone, and reopening a task starts a new count', () => {
  const afterOutages = historyOf([FAILED, unspent('RATE_LIMIT'), unspent('INTERRUPTED')]);

  expect(admit(afterOutages, 'implementation')).toMatchObject({ cycle: 1, mayUseAttempt: true });
  expect(admit(historyOf(HALTED, 'reopened'), 'implementation')).toMatchObject({ cycle: 2, mayUseAttempt: true });
});

test("the lead edits only in a takeover, where a validation draws on the takeover's runs", () => {
  expect(() => admit(historyOf([FAILED]), 'implementation', 'lead')).toThrow(
    expect.objectContaining({ code: 'TAKEOVER_NOT_DUE' }),
  );
  expect(admit(historyOf(SPENT), 'implementation', 'lead')).toMatchObject({ purpose: 'lead' });
  expect(admit(historyOf(SPENT), 'validation')).toMatchObject({ inTakeover: true, checksLeadEdits: true });
});
