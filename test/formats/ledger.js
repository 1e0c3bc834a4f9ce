import path from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';

export function withLedger(home, work) {
  const ledger = new DatabaseSync(path.join(home, 'ledger.sqlite'));
  try {
    ledger.exec('PRAGMA busy_timeout = 30000');
    return work(ledger);
  } finally {
    ledger.close();
  }
}

export const rowsOf = ({ home }, sql) => withLedger(home, (ledger) => ledger.prepare(sql).all());
export const versionOf = (box) => rowsOf(box, 'PRAGMA user_version')[0].user_version;
export const schemaOf = (box) => rowsOf(box, 'SELECT sql FROM sqlite_master ORDER BY name');
