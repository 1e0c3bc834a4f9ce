import path from 'node:path';
import { sha256 } from '../system/hash.ts';
import { firstBytes } from '../system/text.ts';
import { CONTRACT_SUFFIX, type Contract } from './contract.ts';

export type ContractIds = Pick<Contract, 'phaseId' | 'taskId' | 'dispatchId'>;

export const ID_SEPARATOR = '__';

/** Leaves room for the separators and the longest suffix in a file name of 255 bytes. */
export const MOST_ID_BYTES = 230;

export function isContractPath(file: string): boolean {
  return file.toLowerCase().endsWith(CONTRACT_SUFFIX);
}

/** The base name without `.pending.md`: what the result, the log and the patch are named after. */
export function stemOf(contractPath: string): string {
  const name = path.basename(contractPath);
  return isContractPath(name) ? name.slice(0, -CONTRACT_SUFFIX.length) : name;
}

export function areIdsTooLong({ phaseId, taskId, dispatchId }: ContractIds): boolean {
  return Buffer.byteLength(phaseId + taskId + dispatchId) > MOST_ID_BYTES;
}

/** A later dispatch id, or a suffix such as `.merge`, can take a task's ids past the limit. The name is then shortened. */
export function contractFileName(ids: ContractIds): string {
  const { phaseId, taskId, dispatchId } = ids;
  const stem = [phaseId, taskId, dispatchId].join(ID_SEPARATOR);
  return (areIdsTooLong(ids) ? `${firstBytes(taskId, 100)}-${sha256(stem).slice(0, 16)}` : stem) + CONTRACT_SUFFIX;
}
