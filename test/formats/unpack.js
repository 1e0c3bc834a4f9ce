import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { connect } from '../../src/ledger/driver.ts';
import { sandbox } from '../support/sandbox.js';

const MADE_IN = '/srv/example';
const PATH_COLUMNS = {
  projects: ['key', 'root'],
  tasks: ['projectKey'],
  runs: ['contractPath', 'workspace'],
  artifacts: ['path'],
  turns: ['tree'],
  events: ['projectKey', 'payload'],
};

const sha256 = (text) => createHash('sha256').update(text).digest('hex');

/** A sandbox that holds what release 0.1.0 left on disk, as if it had been made there. */
export function versionOne() {
  const box = sandbox({ files: {}, git: false });
  const archive = fileURLToPath(new URL('./v1/state.tar.gz', import.meta.url));
  execFileSync('tar', ['-xzpf', archive, '--no-same-owner', '-C', box.root]);
  box.repo = path.join(box.root, 'project');

  moveLedger(box);
  moveRecords(box, moveSnapshots(box));
  box.named = (task, dispatch = 'd1') => `contracts/core__${task}__${dispatch}.pending.md`;
  return box;
}

export function withLedger(box, work) {
  const ledger = connect(path.join(box.home, 'ledger.sqlite'), { busyTimeoutMs: 30_000 });
  try {
    return work(ledger);
  } finally {
    ledger.close();
  }
}

function moveLedger(box) {
  withLedger(box, (ledger) => {
    ledger.exec('PRAGMA foreign_keys = OFF');
    for (const [table, columns] of Object.entries(PATH_COLUMNS)) {
      for (const column of columns) {
        ledger.prepare(`UPDATE ${table} SET ${column} = replace(${column}, ?, ?)`).run(MADE_IN, box.root);
      }
    }
  });
}

/** A manifest is named by its hash, and a stat cache by that of its workspace's path. Returns old and new ids. */
function moveSnapshots(box) {
  const place = (...names) => path.join(box.home, 'snapshots', ...names);
  const ids = new Map();

  for (const name of fs.readdirSync(place()).filter((file) => file.endsWith('.json'))) {
    const text = box.read(place(name)).replaceAll(MADE_IN, box.root);
    fs.rmSync(place(name));
    box.write(place(`${sha256(text)}.json`), text);
    ids.set(path.basename(name, '.json'), sha256(text));
  }
  for (const workspace of ['project', 'folder']) {
    const latest = (root) => place('latest', sha256(`${root}/${workspace}`));
    box.write(latest(box.root), ids.get(box.read(latest(MADE_IN))));
    fs.rmSync(latest(MADE_IN));
  }
  return ids;
}

function moveRecords(box, ids) {
  const records = fs
    .readdirSync(box.home, { recursive: true })
    .filter((file) => /^(runs\/\w+|undos)\/[^/]+\.json$/.test(file));

  for (const file of records.map((record) => path.join(box.home, record))) {
    const text = box.read(file).replaceAll(MADE_IN, box.root);
    box.write(
      file,
      text.replaceAll(/[0-9a-f]{64}/g, (id) => ids.get(id) ?? id),
    );
  }
}
