import { createRequire } from 'node:module';
import path from 'node:path';

const { DatabaseSync } = createRequire(import.meta.url)('@photostructure/sqlite');

export function inLedger(project, work) {
  const ledger = new DatabaseSync(path.join(project.home, 'ledger.sqlite'));
  try {
    ledger.exec('PRAGMA busy_timeout = 10000');
    return work(ledger);
  } finally {
    ledger.close();
  }
}

/** Makes one real run, and copies its rows until there are so many, each of a task of its own. */
export function fillLedger(project, count) {
  project.run(project.dispatchCommand());

  inLedger(project, (ledger) => {
    const insert = (table, row) =>
      ledger
        .prepare(`INSERT INTO ${table} (${Object.keys(row)}) VALUES (${Object.keys(row).map(() => '?')})`)
        .run(...Object.values(row));
    const [task, run] = ['tasks', 'runs'].map((table) => ledger.prepare(`SELECT * FROM ${table}`).get());

    ledger.exec('BEGIN');
    for (let number = 2; number <= count; number++) {
      const own = { id: number.toString(16).padStart(12, '0'), contractPath: `${run.contractPath}.${number}` };
      insert('tasks', { ...task, ref: number, taskId: `old${number}` });
      insert('runs', { ...run, ...own, sequence: number, taskRef: number });
    }
    ledger.exec('COMMIT');
  });
}
