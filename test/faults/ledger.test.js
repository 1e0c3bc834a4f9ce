import fs from 'node:fs';
import { expect, test } from 'vitest';
import { connect } from '../../src/ledger/driver.ts';
import { FIX_AND_ANSWER, sandbox, until } from '../support/sandbox.js';
import { contentsOf } from './support.js';

const PAGE_BYTES = 4096;

function inLedger(file, sql) {
  const ledger = connect(file, { busyTimeoutMs: 30_000 });
  ledger.exec(sql);
  ledger.close();
}

test.each([
  ['cut short', 'LEDGER_CORRUPT', (file) => fs.truncateSync(file, 3 * PAGE_BYTES)],
  [
    'garbled behind its first page',
    'LEDGER_CORRUPT',
    (file) => fs.writeFileSync(file, fs.readFileSync(file).fill('garbage', PAGE_BYTES)),
  ],
  ['from a newer version', 'LEDGER_TOO_NEW', (file) => inLedger(file, 'PRAGMA user_version = 999')],
])('a ledger in use that is %s stops every command, and nothing is overwritten', async (_, code, damage) => {
  const box = sandbox();
  const file = `${box.home}/ledger.sqlite`;
  box.worker(FIX_AND_ANSWER);
  const { runId, resultArtifact } = await box.run();
  await until(() => fs.readdirSync(`${box.home}/locks`).length === 0);
  inLedger(file, 'PRAGMA wal_checkpoint(TRUNCATE)');
  damage(file);

  const contract = box.contract();
  const everything = () => [
    fs.readFileSync(file, 'base64'),
    ...[box.repo, box.contracts, ...['runs', 'snapshots', 'objects'].map((name) => `${box.home}/${name}`)].map(
      contentsOf,
    ),
  ];
  const before = everything();

  const commands = [['status'], ['dispatch', contract], ['solve', contract], ['undo', runId], ['gc']];
  for (const command of commands) {
    const error = { code, message: expect.stringContaining(file) };
    expect(await box.json(command), command[0]).toMatchObject({ exit: 4, error });
  }
  expect(everything()).toEqual(before);

  // As the hint says.
  fs.renameSync(file, `${file}.aside`);
  expect(await box.json(['verify-hash', resultArtifact])).toMatchObject({ exit: 0 });
  expect(await box.run({ task: 'next', task_type: 'validation', worker: 'none' })).toMatchObject({ exit: 0 });
});
