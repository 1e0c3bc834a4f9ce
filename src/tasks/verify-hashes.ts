import fs from 'node:fs';
import path from 'node:path';
import { ARTIFACT_SUFFIXES, artifactBeside, contractOfArtifact } from '../evidence/artifacts.ts';
import {
  checkAgainstChecksums,
  checkFile,
  describeFileProblem,
  explainLineEndings,
  type FileCheck,
  integrityCodeOf,
  unverifiedResultFields,
} from '../evidence/verification.ts';
import { locate } from '../git/locate.ts';
import { artifactsOf } from '../ledger/artifacts.ts';
import { findRunById, isLive, type RunRecord, runsOfProject } from '../ledger/runs.ts';
import { projectOf } from '../project/identity.ts';
import { recoverAbandonedRuns, recoverIfAbandoned } from '../runs/abandoned.ts';
import { contractNamedBy, findRun, followMove, latestRunOf, taskHereNamed } from '../runs/find.ts';
import { checkSealedContract, checkSealedFiles, isTidiedAway } from '../runs/sealed.ts';
import { type AgentctlError, integrityError, usageError } from '../system/errors.ts';
import { listSome } from '../system/text.ts';
import { findTaskProblems, strictError, type TaskProblem } from './verify-strictly.ts';

export interface Verification {
  ok: boolean;
  runId: string | null;
  contract: string;
  /** What the files were compared with. A `.sha256` file shows an accident, but not a forgery that rewrote it too. */
  source: 'ledger' | 'sha256-file';
  files: FileCheck[];
  notes: string[];
  /** With `strict`. */
  problems?: TaskProblem[];
}

/**
 * Checks one run's result, log, patch and contract. `expect` is a hash that the result must have as well.
 * With `strict`, its task must also be deliverable and current.
 */
export async function verifyHash(
  name: string,
  { expect, strict }: { expect?: string | undefined; strict?: boolean | undefined } = {},
): Promise<Verification> {
  const verification = await verifyFiles(name, expect);
  if (!strict) return verification;

  const problems = await findTaskProblems([verification], [], verification);
  return { ...verification, ok: verification.ok && problems.length === 0, problems };
}

async function verifyFiles(name: string, expect: string | undefined): Promise<Verification> {
  if (expect !== undefined && !/^[0-9a-f]{64}$/i.test(expect)) {
    throw usageError('USAGE', `"${expect}" is not a SHA-256 hash.`, 'Pass the 64 hex digits of `resultHash`.');
  }

  const verification = await verifyNamed(name);
  if (expect === undefined) return verification;

  const files = verification.files.map((file) =>
    file.kind === 'result' && file.state === 'intact' ? checkFile('result', file.path, expect.toLowerCase()) : file,
  );
  return conclude({ ...verification, files });
}

/** Checks every run that the ledger knows in the project around `folder`, and every other result that lies there. */
export async function verifyProject(folder: string): Promise<Verification[]> {
  await recoverAbandonedRuns();
  const { tree } = locate(folder);
  const project = projectOf(folder);
  const contracts = await sealedContractsIn(tree);
  for (const contract of contracts) followMove(contract);

  const runs = runsOfProject(project.key).reverse();
  const known = new Set(runs.filter((run) => run.sealedIn !== 'home').map((run) => run.contractPath));
  const sealed = runs.filter((run) => !isLive(run));

  return [...sealed.map(verifyRun), ...contracts.filter((contract) => !known.has(contract)).map(verifyElsewhere)];
}

/** What `--strict` finds among all the tasks of the project around `folder`. */
export function findProjectProblems(folder: string, verifications: Verification[]): Promise<TaskProblem[]> {
  return findTaskProblems(verifications, runsOfProject(projectOf(folder).key).filter(isLive));
}

/** `problems` are given only for a strict verification, which also fails if there was nothing to verify. */
export function verificationError(verifications: Verification[], problems?: TaskProblem[]): AgentctlError | undefined {
  const broken = verifications.flatMap(({ files }) => files.filter(({ state }) => state !== 'intact'));
  if (broken.length === 0) return problems && strictError(verifications, problems);

  return integrityError(
    integrityCodeOf(broken),
    `Verification failed: ${listSome(broken.map(describeFileProblem), 5)}.${explainLineEndings(broken)}`,
    'Do not rely on this result. Restore the files as they were sealed, or dispatch the work again under a new dispatch id.',
  );
}

async function verifyNamed(name: string): Promise<Verification> {
  const contract = contractNamedBy(name);
  if (contract === undefined) return verifyRun(await findRun(name));

  const run = latestRunOf(contract);
  if (run !== undefined) return verifyRun(await recoverIfAbandoned(run));
  if (hasFile(contract, 'result') || hasFile(contract, 'checksums')) return verifyElsewhere(contract);
  if (taskHereNamed(name) !== undefined) return verifyRun(await findRun(name));

  const hint = 'Check the path, or dispatch the contract first.';
  throw usageError('RUN_NOT_FOUND', `There is no sealed result for ${name}.`, hint);
}

function verifyRun(run: RunRecord): Verification {
  const files = [...checkSealedFiles(run), checkSealedContract(run)];
  const isInHome = run.sealedIn === 'home' || isTidiedAway(run);
  const notes = isInHome ? ["This run's files are kept in the home, not beside its contract."] : [];
  return conclude({ runId: run.id, contract: run.contractPath, source: 'ledger', files, notes });
}

/** For files that were not sealed where they lie: a clone, a copy, a colleague's commit. */
function verifyElsewhere(contract: string): Verification {
  const runId = unverifiedResultFields(contract)('runId') ?? null;
  const run = runId === null ? undefined : findRunById(runId);

  const checkAgainstLedger = (known: RunRecord) => [
    ...artifactsOf(known.id).map(({ kind, hash }) => checkFile(kind, artifactBeside(contract, kind), hash)),
    // The sealed files may have been moved here without their contract.
    isTidiedAway(known) && !fs.existsSync(contract)
      ? checkSealedContract(known)
      : checkFile('contract', contract, known.contractHash),
  ];
  const all = run === undefined || isLive(run) ? checkAgainstChecksums(contract) : checkAgainstLedger(run);
  const files = all.filter(({ kind, state }) => !(kind === 'log' && state === 'missing'));

  const notes = [
    ...(run === undefined ? ['The ledger does not know this run, so it was checked against its .sha256 file.'] : []),
    ...(files.length < all.length ? ['The log is not here. Logs are usually not committed.'] : []),
  ];
  return conclude({ runId, contract, source: run === undefined ? 'sha256-file' : 'ledger', files, notes });
}

function conclude(verification: Omit<Verification, 'ok'>): Verification {
  return { ...verification, ok: verification.files.every(({ state }) => state === 'intact') };
}

/** Other tools also write `.sha256` and `.result.json` files, so it takes two of the three names to make a run. */
async function sealedContractsIn(tree: string): Promise<string[]> {
  const { default: glob } = await import('fast-glob');
  const files = await glob([`**/*${ARTIFACT_SUFFIXES.result}`, `**/*${ARTIFACT_SUFFIXES.checksums}`], {
    cwd: tree,
    dot: true,
    followSymbolicLinks: false,
    suppressErrors: true,
    ignore: ['**/node_modules/**', '**/.git/**'],
  });

  const contracts = new Set(files.flatMap((file) => contractOfArtifact(path.join(tree, file)) ?? []));
  return [...contracts]
    .filter((contract) => fs.existsSync(contract) || (hasFile(contract, 'result') && hasFile(contract, 'checksums')))
    .sort();
}

function hasFile(contract: string, kind: 'result' | 'checksums'): boolean {
  return fs.existsSync(artifactBeside(contract, kind));
}
