import { createRequire } from 'node:module';
import path from 'node:path';

const require = createRequire(import.meta.url);
const WORKERS = ['claude', 'codex', 'gemini'];
const PERIOD_MS = 30 * 24 * 3600 * 1000;

/** Fills a ledger with copies of one run's row: two to a task, spread over three workers and thirty days. */
export function seedRuns(home, runId, count) {
  const { DatabaseSync } = process.getBuiltinModule('node:sqlite') ?? require('@photostructure/sqlite');
  const ledger = new DatabaseSync(path.join(home, 'ledger.sqlite'));
  const { sequence, ...run } = ledger.prepare('SELECT * FROM runs WHERE id = ?').get(runId);
  const { ref, ...task } = ledger.prepare('SELECT * FROM tasks WHERE ref = ?').get(run.taskRef);

  const inserter = (table, model) => {
    const columns = Object.keys(model);
    const statement = ledger.prepare(`INSERT INTO ${table} (${columns}) VALUES (${columns.map(() => '?')})`);
    return (changes) => statement.run(...Object.values({ ...model, ...changes })).lastInsertRowid;
  };
  const [insertTask, insertRun] = [inserter('tasks', task), inserter('runs', run)];

  ledger.exec('PRAGMA busy_timeout = 30000; BEGIN IMMEDIATE');
  for (let index = 0, taskRef; index < count; index++) {
    if (index % 2 === 0) taskRef = insertTask({ taskId: `copy-${index / 2}` });

    const at = new Date(Date.now() - PERIOD_MS * (1 - index / count)).toISOString();
    const total = 20_000 + ((index * 7919) % 90_000);
    insertRun({
      id: index.toString(16).padStart(12, '0'),
      taskRef,
      worker: WORKERS[index % WORKERS.length],
      tokenUsage: JSON.stringify({ input: total, cachedInput: 0, output: 0, total, costUsd: total / 400_000 }),
      createdAt: at,
      startedAt: at,
      finishedAt: at,
    });
  }
  ledger.exec('COMMIT');
  ledger.close();
}
