import { expect } from 'vitest';
import { TOKENS_PER_REPLY } from './model/server.js';

/** In seconds: long enough for the slowest agent to start and take one step on a busy machine. */
export const SHORT_LIMIT = 25;

export const IMPLEMENTATION = { scope: ['src/**'], verify: ['node check.mjs'] };
export const RIGHT = { create: 'src/add.mjs', content: 'export const add = (a, b) => a + b;\n' };
export const WRONG = { create: 'src/add.mjs', content: 'export const add = (a, b) => a * b;\n' };

export const claimOfSuccess = (modifiedFiles = ['src/add.mjs']) => ({
  answer: {
    status: 'done',
    summary: 'add works.',
    modifiedFiles,
    commands: [{ command: 'node check.mjs', exitCode: 0 }],
    limitations: [],
  },
});

export function tokensOf(replies) {
  const { input, cachedInput, output } = TOKENS_PER_REPLY;
  return {
    input: input * replies,
    cachedInput: cachedInput * replies,
    output: output * replies,
    total: (input + output) * replies,
  };
}

export const review = (report) => ({ answer: { report, examinedFiles: [], findings: [], limitations: [] } });

export function costOf({ costPerReply }, replies) {
  return costPerReply === undefined ? null : expect.closeTo(costPerReply * replies, 8);
}
