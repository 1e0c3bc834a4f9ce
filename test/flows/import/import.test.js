import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { pipelineBox } from '../../support/pipeline.js';
import { codesOf, SUM_FILES } from '../../support/sandbox.js';

const LIST = 'specs/001-loans/tasks.md';
const TASKS = '# Tasks\n\n## Phase 1: Loans\n\n- [X] T001 Set up\n- [ ] T002 Store loans\n- [ ] T003 List loans\n';
const VERIFY = ['--verify', 'grep -rq t00 src'];

/** Its worker reads the plan, does its task, and ticks every box. */
const WORK = `write('src/' + task + '.txt', task + ' ' + read('specs/001-loans/plan.md'));
write('${LIST}', read('${LIST}').replaceAll('[ ]', '[x]'));`;

const listBox = (files = {}) =>
  pipelineBox({ work: WORK, files: { ...SUM_FILES, [LIST]: TASKS, 'specs/001-loans/plan.md': 'The plan', ...files } });
const tickedIn = (text) => Array.from(text.matchAll(/\[x\] (T\d+)/gi), ([, id]) => id);
const namesOf = (files) => files.map((file) => path.basename(file).split('__')[1]);

test('an import writes valid contracts once, and then only those of new tasks', async () => {
  const box = listBox();
  expect((await box.json(['import', LIST])).error.code).toBe('NO_CHECKS');
  const dry = await box.json(['import', LIST, '--dry-run']);
  expect([codesOf(dry.warnings), box.git('status', '--porcelain')]).toEqual([['NO_CHECKS'], '']);

  const first = await box.json(['import', 'specs/001-loans', ...VERIFY]);
  expect(first).toMatchObject({ format: 'spec-kit', contracts: dry.contracts, done: 1 });
  expect(namesOf(first.contracts)).toEqual(['t002-store-loans', 't003-list-loans']);
  expect(await box.json(['validate', '--strict'])).toMatchObject({ exit: 0 });

  const [moved, edited] = first.contracts;
  fs.renameSync(moved, box.path(path.basename(moved)));
  box.write(edited, 'half an edit');
  box.write(LIST, `${TASKS.replace('T002', 'T009')}- [ ] T004 Renew loans\n`);
  const second = await box.json(['import', LIST, ...VERIFY]);

  expect(namesOf(second.contracts)).toEqual(['t004-renew-loans']);
  expect(second.changes).toEqual(['"T002 Store loans" is now T009.']);
  expect(box.read(second.contracts[0])).toContain('depends_on:\n  - t003-list-loans\n');
  expect(box.read(edited)).toBe('half an edit');
});

test("accept ticks the task and no other, in its commit too, and a worker's own ticks cost nothing", async () => {
  const box = listBox();
  const { contracts } = await box.json(['import', LIST, ...VERIFY, '--scope', 'src']);
  const first = await box.run(contracts[0]);
  expect(first).toMatchObject({ exit: 0 });
  expect([codesOf(first.warnings), box.read(LIST)]).toEqual([expect.arrayContaining(['TASK_LIST_PUT_BACK']), TASKS]);

  box.write(LIST, `${TASKS}\nMy note\n`);
  expect(await box.json(['accept', first.runId, '--commit'])).toMatchObject({ exit: 0, warnings: [] });
  const ticked = TASKS.replace('[ ] T002', '[X] T002');
  expect(`${box.git('show', `HEAD:${LIST}`)}\n`).toBe(ticked);
  expect([box.read(LIST), box.git('diff', '--cached')]).toEqual([`${ticked}\nMy note\n`, '']);

  const second = await box.run(contracts[1], ['--worktree']);
  box.write(LIST, ticked.replace('List loans', 'Sell books'));
  expect(codesOf((await box.json(['accept', second.runId])).warnings)).toEqual(['NOT_TICKED']);
  expect([tickedIn(box.read(LIST)), box.has('src/t003-list-loans.txt')]).toEqual([['T001', 'T002'], true]);
});

test('the ticks of a plan land with it, past edits to the list, and only for what is merged', async () => {
  const box = listBox();
  const { planId } = await box.pipeline('add', LIST, ...VERIFY);
  const staged = `${TASKS}- [ ] T004 Renew loans\n`;
  box.write(LIST, staged);
  box.git('add', LIST);
  box.write(LIST, `${staged}\nMy note\n`);

  const again = await box.pipeline('add', LIST, ...VERIFY);
  expect(again.planId).toBe(planId);
  expect(again.tasks.map(({ dependsOn }) => dependsOn)).toEqual([[], [again.tasks[0].id], [again.tasks[1].id]]);
  await box.pipeline('cancel', 't003-list-loans');
  await box.go();
  expect(tickedIn(box.read(LIST))).toEqual(['T001']);

  // What a kill during the move would leave of the staged list.
  const setAside = ['for-each-ref', '--format=%(refname)', `refs/agentctl/set-aside/${planId}`];
  const hook = `#!/bin/sh\nfor ref in $(git '${setAside.join("' '")}'); do git show $ref:${LIST} > $SIGNALS/kept; done\n`;
  fs.writeFileSync(box.path('.git/hooks/post-merge'), hook, { mode: 0o755 });

  expect(await box.pipeline('land', planId)).toMatchObject({ exit: 0 });
  expect([await box.signalled('kept'), box.git(...setAside)]).toEqual([staged, '']);
  const tick = (text) => text.replace('[ ] T002', '[X] T002');
  expect(`${box.git('show', `main:${LIST}`)}\n`).toBe(tick(TASKS));
  expect(box.read(LIST)).toBe(tick(`${staged}\nMy note\n`));
  expect(box.git('show', `:${LIST}`)).toContain('T004');

  const rest = await box.pipeline('add', LIST, ...VERIFY);
  expect(rest.tasks.map(({ taskId, status }) => `${taskId} ${status}`)).toEqual([
    't003-list-loans ready',
    't004-renew-loans blocked',
  ]);
});

test('a list that git ignores reaches the worker with its documents, and is ticked once the work has landed', async () => {
  const box = listBox({ '.gitignore': 'specs/\n', [LIST]: TASKS.replace('- [ ] T003 List loans\n', '') });
  await box.pipeline('add', 'specs/001-loans', ...VERIFY);

  expect(await box.go()).toMatchObject({ exit: 0 });
  expect(box.read('src/t002-store-loans.txt')).toContain('The plan');
  expect([tickedIn(box.read(LIST)), box.git('ls-files', 'specs')]).toEqual([['T001', 'T002'], '']);
  expect((await box.pipeline('add', LIST, ...VERIFY)).error.code).toBe('NOTHING_TO_ADD');
});
