import path from 'node:path';
import { CONTRACT_SUFFIX, type Contract } from './contract.ts';

export type ContractIds = Pick<Contract, 'phaseId' | 'taskId' | 'dispatchId'>;

export const ID_SEPARATOR = '__';

export function isContractPath(file: string): boolean {
  return file.toLowerCase().endsWith(CONTRACT_SUFFIX);
}

/** The base name without `.pending.md`: what the result, the log and the patch are named after. */
export function stemOf(contractPath: string): string {
  const name = path.basename(contractPath);
  return isContractPath(name) ? name.slice(0, -CONTRACT_SUFFIX.length) : name;
}

export function contractFileName({ phaseId, taskId, dispatchId }: ContractIds): string {
  return [phaseId, taskId, dispatchId].join(ID_SEPARATOR) + CONTRACT_SUFFIX;
}
