import { checkFile } from '../../evidence/verification.ts';
import { getRun, isLive, type RunRecord } from '../../ledger/runs.ts';
import { assertIntact, checkSealedFiles, sealedPathOf } from '../../runs/sealed.ts';
import { toAgentctlError } from '../../system/errors.ts';

export type WithAlteredFlag<Run> = Run & { isAltered: boolean };

/** Hashes only the result, to keep a list of runs fast. A result that has been deleted does not count as altered. */
export function withAlteredFlag<Run extends { runId: string }>(listed: Run): WithAlteredFlag<Run> {
  const run = getRun(listed.runId);
  const isAltered = !isLive(run) && checkSealedFiles(run, ['result']).some(({ state }) => state === 'altered');
  return { ...listed, isAltered };
}

/** Why an ended run's sealed files cannot be trusted, and what to do about it. Null if they can. */
export function sealProblemOf(run: RunRecord): string | null {
  try {
    const contract = checkFile('contract', sealedPathOf(run, run.contractPath), run.contractHash);
    assertIntact(run, [...checkSealedFiles(run), contract]);
    return null;
  } catch (error) {
    const { message, hint } = toAgentctlError(error);
    return `${message} ${hint}`;
  }
}
