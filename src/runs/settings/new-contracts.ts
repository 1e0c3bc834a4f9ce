import fs from 'node:fs';
import type { Warning } from '../../system/errors.ts';
import { readOwnJson, writeAtomically } from '../../system/files.ts';
import { sha256 } from '../../system/hash.ts';
import { homePath } from '../../system/home.ts';

/*
 * A contract that appears during a run may be its worker's. More often a lead is writing the next task, so it only gets
 * a warning, until its first run begins.
 */

export function rememberNewContract(file: string, runId: string): void {
  writeAtomically(recordPath(file), JSON.stringify({ runId }));
}

export function forgetNewContract(file: string): void {
  fs.rmSync(recordPath(file), { force: true });
}

export function newContractWarning(file: string): Warning[] {
  const record = fs.existsSync(recordPath(file)) ? readOwnJson<{ runId: string }>(recordPath(file)) : undefined;
  if (record === undefined) return [];

  const message = `${file} was created during run ${record.runId}, perhaps by its worker. If you did not write it, read its scope and checks.`;
  return [{ code: 'CONTRACT_CREATED_DURING_RUN', message }];
}

const recordPath = (file: string) => homePath('settings', 'new-contracts', `${sha256(file)}.json`);
