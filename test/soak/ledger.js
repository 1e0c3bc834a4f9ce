import fs from 'node:fs';
import path from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';

/** Oldest first, each with its task's name and its project's root. */
export function runsIn(box) {
  return query(
    box,
    `SELECT runs.*, phaseId, taskId, root FROM runs
     JOIN tasks ON tasks.ref = taskRef JOIN projects ON projects.key = projectKey ORDER BY sequence`,
  );
}

/** Whether a lead dispatched the run, and not a flow. Each has projects of its own. */
export const isByLead = ({ root }) => path.basename(root).startsWith('lead-');

/** Reads the ledger directly: a command would first mend what it found. */
export function query(box, sql, ...parameters) {
  const file = path.join(box.home, 'ledger.sqlite');
  if (!fs.existsSync(file)) return [];

  const ledger = new DatabaseSync(file, { readOnly: true, timeout: 30_000 });
  try {
    return ledger.prepare(sql).all(...parameters);
  } finally {
    ledger.close();
  }
}
