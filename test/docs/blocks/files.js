// Contracts, configuration and what a worker prints, each through the code that reads it.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { parseContract } from '../../../src/contract/parse.ts';
import { readStepFile } from '../../../src/flows/phases/step-file.ts';
import { readAnswer } from '../../../src/workers/answer/read.ts';
import { planFiles } from '../../flows/phases/planning-support.js';
import { receiver } from '../../notify/support.js';
import * as proof from '../../proof/project.js';
import { FIX_AND_ANSWER, SUM_FILES, sandbox } from '../../support/sandbox.js';
import { listAt } from '../../task-lists/markdown-lists.js';
import { textOf } from '../markdown.js';
import { fillIn, runShell } from '../shell.js';

const CONTRACT = '/contracts/auth__token-expiry__d1.pending.md';
const withKeys = (keys) => parseContract(`---\nscope: [src]\n${keys}\n---\n# A goal\nDo it.\n`, CONTRACT);
const configured = (text) => sandbox({ files: { ...SUM_FILES, 'agentctl.config.json': text } });

/** What a dispatch would start, which it says only of a configuration that it has read without a complaint. */
async function dryRun(box, ...flags) {
  const { code, stdout, stderr } = await box.cli(['dispatch', box.contract(), '--dry-run', ...flags]);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(stdout).not.toContain('UNKNOWN_KEY');
  return stdout;
}

test('the contract that the skill offers as a template has no warning', () => {
  const contract = parseContract(textOf('templates/skill/contract-template.md'), CONTRACT);
  expect(contract).toMatchObject({ checks: [{ command: 'npm test' }], warnings: [] });
});

export const FILES = [
  [
    'docs/task-list-formats.md#task-list-formats markdown',
    async (text) => {
      const list = listAt('tasks.md', text);
      expect(list.states).toMatchObject({ T006: 'done', T010: 'manual' });
      expect(list.waits).toMatchObject({ T007: '', T008: '', T009: 'T007 T008' });
      expect(await list.tick('T007')).toEqual(['- [X] T007 [P] Add the Loan record in src/loan.py']);
    },
  ],
  [
    'docs/proof.md#the-proof text',
    'docs/proof.md#the-proof text-1',
    async (proved, held) => {
      expect((await proof.project(proof.FIX).attempt()).proof.summary).toBe(proved.trim());
      const [{ code, message }] = (await proof.project(proof.BEND).attempt()).proof.reasons;
      expect(`${code} ${message}`).toBe(held.trim().replace(/\s+/g, ' '));
    },
  ],
  [
    'docs/proof.md#keys yaml',
    (text) =>
      expect(withKeys(text)).toMatchObject({
        changesTests: ['test/pricing.test.js'],
        knownFailures: ['sends mail', 'tests/test_network.py'],
        checks: [{ command: 'npm test' }, { once: true }, { holdout: expect.stringContaining('held-out/pricing') }],
        warnings: [],
      }),
  ],
  [
    'docs/test-runners.md#test-runners yaml',
    (text) =>
      expect(withKeys(text)).toMatchObject({
        checks: [{ command: 'pytest -q' }, { command: 'npx jest' }, {}, { junit: ['report.xml'] }],
        warnings: [],
      }),
  ],
  [
    'docs/flows.md#a-reviewer-can-release-a-hold text',
    (text) =>
      expect(readAnswer(JSON.parse(`{${text}}`), 'review').answer.confirmedTests).toMatchObject([
        { test: 'greets Ann' },
      ]),
  ],
  [
    'docs/contracts.md#contracts markdown',
    (text) =>
      expect(parseContract(text, CONTRACT)).toMatchObject({
        worker: 'codex',
        scope: ['src/auth/**', 'test/auth/**'],
        outOfScope: ['src/auth/keys.ts'],
        checks: [{ command: 'npm test' }, { cwd: 'web', timeoutSeconds: 900, junit: ['web/report.xml'] }],
        warnings: [],
      }),
  ],
  [
    'docs/contracts.md#sections markdown',
    (text) =>
      expect(parseContract(text, CONTRACT)).toMatchObject({
        scope: ['src/auth'],
        outOfScope: ['src/auth/keys.ts'],
        checks: [{ command: 'npm test' }],
        warnings: [],
      }),
  ],
  [
    'docs/phase-planning.md#a-step-file markdown',
    async (text) => {
      const box = sandbox({ files: planFiles('phases/login', [{ step: 0, text }]) });

      expect(await box.json(['phase', 'lint', 'login', '--strict'])).toMatchObject({
        exit: 0,
        phases: [{ findings: [] }],
      });
      expect(readStepFile({ folder: box.path('phases/login') }, { step: 0 })).toMatchObject({
        expectRed: true,
        checks: [{ command: 'node --test test/auth/token.test.js' }],
      });
    },
  ],
  [
    'docs/configuration.md#configuration json',
    async (text) => {
      const box = configured(text);
      expect(await dryRun(box)).toMatch(/codex .*gpt-5\.5/);
      expect(await dryRun(box, '--worker', 'mine')).toContain('tools/my-agent.mjs');
    },
  ],
  [
    'docs/workers.md#acp-agents json',
    async (text) => expect(await dryRun(configured(text), '--worker', 'gemini-acp')).toContain('--acp --skip-trust'),
  ],
  [
    'docs/workers.md#the-answer json',
    (text) => expect(readAnswer(text, 'implementation')).toMatchObject({ mismatch: null, answer: JSON.parse(text) }),
  ],
  [
    'docs/workers.md#your-own-worker json',
    'docs/workers.md#your-own-worker json-1',
    async (config, events) => {
      const box = configured(config);
      box.worker(`console.log(${JSON.stringify(events)}); ${FIX_AND_ANSWER}`);
      box.write('tools/my-agent.mjs', box.read('../worker-script.mjs'));
      box.worker('process.exit(1);');

      expect(await box.run({}, ['--worker', 'mine'])).toMatchObject({
        exit: 0,
        warnings: [],
        sessionId: 'abc',
        tokenUsage: { input: 1200, cachedInput: 300, output: 80, costUsd: 0.01 },
      });
    },
  ],
  [
    'docs/notifications.md#notifications json',
    'docs/notifications.md#notifications sh',
    async (config, script) => {
      const inbox = await receiver();
      const local = fillIn(config, 'https://ntfy.sh', inbox.url);
      expect(local).not.toContain('https://');
      const box = configured(local);
      fs.writeFileSync(box.path('../bin/notify-send'), '#!/bin/sh\necho "$1|$2" > "$SIGNALS/desktop"\n', {
        mode: 0o755,
      });

      await runShell(box, script);
      expect(inbox.requests).toMatchObject([{ url: '/my-topic', body: 'The migration has finished.' }]);
      expect(box.read('../signals/desktop')).toBe('Done: shop|The migration has finished.\n');
    },
  ],
];
