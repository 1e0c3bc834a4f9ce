import { checkFile } from '../../evidence/verification.ts';
import { getRun, isLive, type RunRecord } from '../../ledger/runs.ts';
import { assertIntact, checkSealedFiles, placeOf } from '../../runs/sealed.ts';
import { toAgentctlError } from '../../system/errors.ts';

export type Marked<Run> = Run & { isAltered: boolean };

/** For lists, so only the result is hashed: it is small. One that was tidied away is not altered. */
export function markIfAltered<Run extends { runId: string }>(listed: Run): Marked<Run> {
  const run = getRun(listed.runId);
  const isAltered = !isLive(run) && checkSealedFiles(run, ['result']).some(({ state }) => state === 'altered');
  return { ...listed, isAltered };
}

/** Why an ended run's sealed files cannot be trusted, and what to do about it. Null if they can. */
export function sealProblemOf(run: RunRecord): string | null {
  try {
    const contract = checkFile('contract', placeOf(run, run.contractPath), run.contractHash);
    assertIntact(run, [...checkSealedFiles(run), contract]);
    return null;
  } catch (error) {
    const { message, hint } = toAgentctlError(error);
    return `${message} ${hint}`;
  }
}
