import fs from 'node:fs';
import { type ArtifactKind, artifactBeside, artifactName } from '../evidence/artifacts.ts';
import type { Result } from '../evidence/result.ts';
import {
  checkFile,
  describeFileProblem,
  explainLineEndings,
  type FileCheck,
  integrityCodeOf,
} from '../evidence/verification.ts';
import { artifactsOf } from '../ledger/artifacts.ts';
import { isLive, type RunRecord } from '../ledger/runs.ts';
import { AgentctlError, EXIT, integrityError } from '../system/errors.ts';
import { homeCopyOf } from './stored-run.ts';

/** A result with its own place and hash. All paths are absolute. */
export interface SealedResult extends Result {
  resultArtifact: string;
  resultHash: string;
}

/** Where one of a run's sealed files is now: beside the contract, or in the home. */
export function sealedPathOf(run: RunRecord, fileBesideContract: string): string {
  // A file that was left behind is still checked where it lies, because people may read it there.
  const isInHome = run.sealedIn === 'home' || (!fs.existsSync(fileBesideContract) && isTidiedAway(run));
  return isInHome ? homeCopyOf(run.id, fileBesideContract) : fileBesideContract;
}

/** The result was deleted or moved, with its contract or its checksum file. One file that is missing alone is damage. */
export function isTidiedAway({ sealedIn, contractPath }: RunRecord): boolean {
  const isGone = (kind: ArtifactKind) => !fs.existsSync(artifactBeside(contractPath, kind));
  return sealedIn === 'contract-folder' && isGone('result') && (isGone('checksums') || !fs.existsSync(contractPath));
}

export function assertEnded(run: RunRecord): void {
  if (!isLive(run)) return;

  const message = `Run ${run.id} has not ended, so nothing is sealed yet.`;
  const hint = `Follow it with \`agentctl watch ${run.id}\`, or wait with \`agentctl await ${run.id}\`.`;
  throw new AgentctlError(EXIT.stillRunning, 'RUN_NOT_FINISHED', message, hint);
}

/** Compares a run's sealed files with the hashes in the ledger. */
export function checkSealedFiles(run: RunRecord, kinds?: readonly ArtifactKind[]): FileCheck[] {
  assertEnded(run);

  const artifacts = artifactsOf(run.id);
  if (artifacts.length === 0)
    return [checkFile('result', homeCopyOf(run.id, artifactName(run.contractPath, 'result')), '')];

  return artifacts
    .filter(({ kind }) => kinds?.includes(kind) ?? true)
    .flatMap(({ kind, path, hash, collected }) => {
      const file = checkFile(kind, sealedPathOf(run, path), hash);
      return collected && file.state === 'missing' ? [] : file;
    });
}

export function checkSealedContract(run: RunRecord): FileCheck {
  return checkFile('contract', sealedPathOf(run, run.contractPath), run.contractHash);
}

/** The path of a sealed file that has just been found intact; undefined if the run has none of that kind. */
export function verifiedFile(run: RunRecord, kind: ArtifactKind): string | undefined {
  return assertIntact(run, checkSealedFiles(run, [kind]))[0]?.path;
}

/** The contract is not checked here: it was frozen when the run began, and later edits to it change nothing. */
export function readSealedResult(run: RunRecord): SealedResult {
  const files = assertIntact(run, checkSealedFiles(run));
  const find = (kind: ArtifactKind) => files.find((file) => file.kind === kind);
  const { path = '', expected = '' } = find('result') ?? {};
  const result: Result = JSON.parse(fs.readFileSync(path, 'utf8'));

  return {
    ...result,
    logArtifact: find('log')?.path ?? result.logArtifact,
    patchArtifact: find('patch')?.path ?? null,
    resultArtifact: path,
    resultHash: expected,
  };
}

/** For a reader that needs neither the log nor the patch, which take much longer to check. */
export function readSealedResultAlone(run: RunRecord): Result {
  return JSON.parse(fs.readFileSync(verifiedFile(run, 'result') ?? '', 'utf8'));
}

export function assertIntact(run: RunRecord, files: FileCheck[]): FileCheck[] {
  const broken = files.filter(({ state }) => state !== 'intact');
  if (broken.length === 0) return files;

  throw integrityError(
    integrityCodeOf(broken),
    `Run ${run.id} cannot be trusted: ${broken.map(describeFileProblem).join('; ')}.${explainLineEndings(broken)}`,
    run.sealedIn === 'home'
      ? 'Restore the home from a backup, or dispatch the work again under a new dispatch id.'
      : `The files as they were sealed are in ${homeCopyOf(run.id, '')}. Copy them back beside the contract.`,
  );
}
