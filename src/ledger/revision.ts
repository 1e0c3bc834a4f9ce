import { select } from './database.ts';

/** Differs from its last value whenever the ledger has been written, by this process or another. It reads no table. */
export function ledgerRevision(): string {
  const sql = "SELECT data_version || '.' || total_changes() AS revision FROM pragma_data_version";
  return select<{ revision: string }>(sql)[0]?.revision ?? 'none';
}
