import fs from 'node:fs';
import path from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';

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
