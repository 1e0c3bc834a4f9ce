import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { openBoard } from '../support/board.js';
import { FIX_AND_ANSWER, sandbox } from '../support/sandbox.js';

const SEALED = ['.result.json', '.sha256', '.patch', '.log'];

async function sealedInProject() {
  const box = sandbox();
  box.worker(FIX_AND_ANSWER);
  const contract = box.contract({ folder: box.path('tasks') });
  const { runId } = await box.run(contract);
  const beside = (suffix) => contract.replace('.pending.md', suffix);
  const exits = async () => [(await box.cli(['verify-hash', runId])).code, (await box.cli(['verify-hash'])).code];
  return { box, runId, beside, exits };
}

test('files that were tidied away raise no alarm, but one that is tampered with does, wherever it lies', async () => {
  const { box, runId, beside, exits } = await sealedInProject();
  const board = await openBoard(box);
  const kinds = async () => (await board.needs()).map(({ kind }) => kind);

  fs.mkdirSync(box.path('archive'));
  for (const file of SEALED.map(beside)) fs.renameSync(file, box.path(`archive/${path.basename(file)}`));
  expect([await kinds(), await exits()]).toEqual([['approval'], [0, 0]]);

  for (const folder of ['archive', 'tasks']) fs.rmSync(box.path(folder), { recursive: true });
  expect(await board.ask(`/runs/${runId}`)).toMatchObject({ problem: null, verification: { ok: true } });

  box.write(beside('.patch'), 'Another patch.');
  expect([await kinds(), await exits()]).toEqual([['unverified'], [6, 6]]);
  fs.rmSync(beside('.patch'));

  const { resultArtifact } = await box.json(['await', runId]);
  const sealed = box.read(resultArtifact);
  box.write(resultArtifact, `${sealed} `);
  expect(await kinds()).toEqual(['unverified']);

  box.write(resultArtifact, sealed);
  expect(await box.json(['accept', runId])).toMatchObject({ exit: 0 });
});

test('after gc a run verifies, with its files in the project or tidied away, and a log that is left is still checked', async () => {
  const { box, runId, beside, exits } = await sealedInProject();
  await box.json(['accept', runId]);
  expect(await box.json(['gc', '--older-than', '0'])).toMatchObject({ logs: 1 });

  fs.appendFileSync(beside('.log'), '\n');
  expect(await exits()).toEqual([6, 6]);

  fs.rmSync(box.path('tasks'), { recursive: true });
  expect(await exits()).toEqual([0, 0]);
});
