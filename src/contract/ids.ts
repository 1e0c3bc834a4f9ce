import { CONTRACT_SUFFIX } from './contract.ts';
import { areIdsTooLong, type ContractIds, contractFileName, ID_SEPARATOR, MOST_ID_BYTES, stemOf } from './names.ts';
import { type Diagnostics, type Flaw, quoted } from './problems.ts';
import type { Settings } from './settings.ts';

const ID_KEYS = ['phase_id', 'task_id', 'dispatch_id'] as const;
type IdKey = (typeof ID_KEYS)[number];

export function flawOfId(id: string): Flaw | null {
  if (/^[\p{L}\p{N}][\p{L}\p{M}\p{N}._-]*$/u.test(id) && !/__|\.\.|[._]$/.test(id)) return null;

  return {
    message: `${quoted(id)} is not a valid id`,
    fix: 'Use letters and digits, joined by "-", "." or a single "_", such as token-expiry.',
  };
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

    const flaw = stated === undefined ? flawOfId(fromName) : null;
    if (flaw !== null) diagnostics.problem(1, `${key} in the file's name: ${flaw.message}.`, flaw.fix);

    if (stated !== undefined && stated.toLowerCase() !== fromName.toLowerCase()) {
      const message = `${key} is ${quoted(stated)}, but the file's name says ${quoted(fromName)}.`;
      diagnostics.problem(lineOf(key), message, `Rename the file, or change or remove ${key}.`);
    }
    return stated ?? fromName;
  });

  const missing = named.length > 0 ? [] : ID_KEYS.filter((key) => values[key] === undefined && !rejected.has(key));
  if (missing.length > 0) {
    diagnostics.problem(
      1,
      `Neither the frontmatter nor the file's name gives ${missing.join(', ')}.`,
      `Name the file <phase_id>__<task_id>__<dispatch_id>${CONTRACT_SUFFIX}, or add the missing keys.`,
    );
  }

  const ids = { phaseId, taskId, dispatchId };
  if (areIdsTooLong(ids) && stemOf(diagnostics.file) !== stemOf(contractFileName(ids))) {
    diagnostics.problem(lineOf('task_id'), `Together the ids are over ${MOST_ID_BYTES} bytes long.`, 'Shorten them.');
  }
  return ids;
}
