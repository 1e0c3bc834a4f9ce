import { pathToFileURL } from 'node:url';
import { expect } from 'vitest';
import { receiver } from '../../notify/support.js';
import { pipelineBox } from '../../support/pipeline.js';
import { until } from '../../support/sandbox.js';
import { fillIn, runShell, startShell } from '../shell.js';

const kindsOf = (object) => Object.fromEntries(Object.entries(object).map(([key, value]) => [key, typeof value]));

export const PIPELINES = [
  [
    'docs/task-lists.md#task-lists markdown',
    'docs/task-lists.md#task-lists sh',
    async (list, script) => {
      const files = {
        'specs/001-loans/tasks.md': list,
        'package.json': '{ "scripts": { "test": "test -f src/loan.js" } }',
      };
      const box = pipelineBox({ files, work: "write('src/loan.js', '');" });

      expect(await runShell(box, script)).toContain('t002-store-a-loan-in');
      expect(box.git('show', 'main:specs/001-loans/tasks.md')).toContain('[X] T002');
    },
  ],
  [
    'docs/pipeline.md#the-pipeline sh',
    async (script) => {
      const box = pipelineBox({ pipeline: { approval: 'human' } });
      box.task('export', { folder: box.path('contracts') });

      expect(await runShell(box, script, [0, 3, 0, 0])).toContain('+export1');
      expect(box.git('show', 'main:src/export.txt')).toBe('export1');
    },
  ],
  [
    'docs/pipeline-planning.md#planning-from-an-idea sh',
    'docs/pipeline-planning.md#the-planner json',
    async (script, plan) => {
      const box = pipelineBox({
        pipeline: { planner: 'planner' },
        work: "write('src/csv.js', 'export const toCsv = String;'); write('test/csv.test.js', 'import \"../src/csv.js\";');",
      });
      box.worker(`signal('planner', prompt()); report({ report: ${JSON.stringify(plan)} });`, 'planner');
      await box.pipeline('register', '--name', 'api');
      const [ideate, ...rest] = script.split('\n');

      expect(await runShell(box, ideate)).toContain('Write rows as CSV');
      const { session_id } = await box.pipeline('plan');
      await runShell(box, fillIn(rest.join('\n'), '3fa85f64', session_id.slice(0, 8)));

      expect(await box.signalled('planner')).toContain('Leave the UI out');
      expect(box.git('show', 'main:src/csv.js')).toContain('toCsv');
    },
  ],
  [
    'docs/pipeline-events.md#pipeline-events-webhooks-and-chat sh',
    'docs/pipeline-events.md#webhooks json',
    'docs/pipeline-events.md#webhooks js',
    'docs/pipeline-events.md#chat text',
    async (script, delivery, program, message) => {
      const [hook, chat] = [await receiver(), await receiver()];
      const box = pipelineBox({
        pipeline: { approval: 'human' },
        config: { notify: [{ kind: 'webhook', url: chat.url }] },
      });
      const secret = 'a-made-up-webhook-secret';
      box.env.AGENTCTL_WEBHOOK_SECRET = secret;
      await box.pipeline('register', '--name', 'shop');
      await box.add(['token-expiry', { body: '# Reject expired tokens\n' }]);

      const shell = startShell(box, fillIn(script, 'https://example.com', hook.url));
      await until(async () => (await box.pipeline('webhook', 'list')).webhooks.length > 0);
      await box.go();
      await until(() => shell.output.includes('review_passed') && hook.requests.length && chat.requests.length);
      shell.pressCtrlC();
      await shell.ended();

      const [shown, [sent]] = [JSON.parse(delivery), hook.json()];
      expect(kindsOf(sent)).toEqual(kindsOf(shown));
      expect(sent).toMatchObject({
        event_type: shown.event_type,
        payload: { ...shown.payload, id: expect.any(Number) },
      });

      box.write('../signature.mjs', `${program}\nexport { isAuthentic };`);
      const { isAuthentic } = await import(pathToFileURL(box.path('../signature.mjs')).href);
      const [{ body, headers }] = hook.requests;
      expect(isAuthentic(body, headers, secret)).toBe(true);
      expect(isAuthentic(`${body} `, headers, secret)).toBe(false);
      expect(isAuthentic(body, {}, secret)).toBe(false);

      const [told] = chat.json();
      expect(`${told.title}\n${told.message}\n`).toBe(message);
    },
  ],
];
