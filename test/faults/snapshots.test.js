import fs from 'node:fs';
import { expect, test } from 'vitest';
import { FIX_AND_ANSWER, sandbox } from '../support/sandbox.js';
import { contentsOf } from './support.js';

test('a damaged snapshot is named, nothing is undone by it, and new runs work once it is moved aside', async () => {
  const box = sandbox();
  box.worker(FIX_AND_ANSWER);
  const { runId } = await box.run();
  const folder = `${box.home}/snapshots`;
  const manifests = fs.readdirSync(folder).filter((name) => name.endsWith('.json'));
  for (const name of manifests) fs.truncateSync(`${folder}/${name}`, 20);
  const before = [box.repo, folder].map(contentsOf);

  const error = { code: 'HOME_DAMAGED', message: expect.stringContaining(folder) };
  expect(await box.json(['undo', runId])).toMatchObject({ exit: 4, error });
  expect([box.repo, folder].map(contentsOf)).toEqual(before);

  for (const name of manifests) fs.renameSync(`${folder}/${name}`, `${box.root}/${name}`);
  expect(await box.run({ task: 'next', task_type: 'validation', worker: 'none' })).toMatchObject({ exit: 0 });
});
