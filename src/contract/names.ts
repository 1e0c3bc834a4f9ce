import path from 'node:path';
import { sha256 } from '../system/hash.ts';
import { firstBytes } from '../system/text.ts';
import { CONTRACT_SUFFIX, type Contract } from './contract.ts';
import { type Diagnostics, type Flaw, quoted } from './problems.ts';
import type { Settings } from './read-mapping.ts';

export type ContractIds = Pick<Contract, 'phaseId' | 'taskId' | 'dispatchId'>;

const ID_SEPARATOR = '__';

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

const ID_KEYS = ['phase_id', 'task_id', 'dispatch_id'] as const;
type IdKey = (typeof ID_KEYS)[number];

export function flawOfId(id: string): Flaw | null {
  if (/^[\p{L}\p{N}][\p{L}\p{M}\p{N}._-]*$/u.test(id) && !/__|\.\.|[._]$/.test(id)) return null;

  const fix = 'Use letters and digits, joined by "-", "." or a single "_", such as token-expiry.';
  return { message: `${quoted(id)} is not a valid id`, fix };
}

/** From the frontmatter and the file's name, which must agree. An id is empty when it has a problem. */
export function resolveIds(
  { values, rejected, lineOf }: Settings<{ [Key in IdKey]?: string | undefined }>,
  diagnostics: Diagnostics,
): ContractIds {
  const parts = stemOf(diagnostics.file).normalize('NFC').split(ID_SEPARATOR);
  const named = parts.length === ID_KEYS.length ? parts : [];

  const [phaseId = '', taskId = '', dispatchId = ''] = ID_KEYS.map((key, index) => {
    const [stated, fromName] = [values[key]?.normalize('NFC'), named[index]];
    if (fromName === undefined || rejected.has(key)) return stated;

    if (stated === undefined) diagnostics.flaw(1, `${key} in the file's name`, flawOfId(fromName));
    else if (stated.toLowerCase() !== fromName.toLowerCase()) {
      const message = `${key} is ${quoted(stated)}, but the file's name says ${quoted(fromName)}.`;
      diagnostics.problem(lineOf(key), message, `Rename the file, or change or remove ${key}.`);
    }
    return stated ?? fromName;
  });

  const missing = named.length > 0 ? [] : ID_KEYS.filter((key) => values[key] === undefined && !rejected.has(key));
  if (missing.length > 0) {
    const fix = `Name the file <phase_id>__<task_id>__<dispatch_id>${CONTRACT_SUFFIX}, or add the missing keys.`;
    diagnostics.problem(1, `Neither the frontmatter nor the file's name gives ${missing.join(', ')}.`, fix);
  }

  const ids = { phaseId, taskId, dispatchId };
  if (areIdsTooLong(ids) && stemOf(diagnostics.file) !== stemOf(contractFileName(ids))) {
    diagnostics.problem(lineOf('task_id'), `Together the ids are over ${MOST_ID_BYTES} bytes long.`, 'Shorten them.');
  }
  return ids;
}
