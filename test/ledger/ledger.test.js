import fs from 'node:fs';
import { expect, test } from 'vitest';
import { connect } from '../../src/ledger/driver.ts';
import { sandbox } from '../support/sandbox.js';

const VALIDATION = { task_type: 'validation', worker: 'none', verify: ['true'] };

test("the home is its owner's alone, and lies in the per-user state folder by default", async () => {
  const box = sandbox();

  await box.run(VALIDATION, [], { env: { AGENTCTL_HOME: '', XDG_STATE_HOME: `${box.user}/state` } });

  expect(fs.statSync(`${box.user}/state/agentctl`).mode & 0o777).toBe(0o700);
  expect(box.has(`${box.user}/state/agentctl/ledger.sqlite`)).toBe(true);
});

test.each([
  [
    'LEDGER_CORRUPT',
    (file) => fs.writeFileSync(file, 'not a database, but long enough to have a header. '.repeat(100)),
  ],
  [
    'LEDGER_TOO_NEW',
    (file) => {
      const ledger = connect(file);
      ledger.exec('PRAGMA user_version = 999');
      ledger.close();
    },
  ],
])('%s is a clear error, and the file is left as it is', async (code, create) => {
  const box = sandbox();
  const file = `${box.home}/ledger.sqlite`;
  fs.mkdirSync(box.home);
  create(file);
  const bytes = fs.readFileSync(file);

  expect(await box.run(VALIDATION)).toMatchObject({ exit: 4, error: { code } });
  expect(fs.readFileSync(file)).toEqual(bytes);
});
