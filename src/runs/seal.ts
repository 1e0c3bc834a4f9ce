import fs from 'node:fs';
import path from 'node:path';
import { ARTIFACT_KINDS, type ArtifactKind, artifactBeside } from '../evidence/artifacts.ts';
import { assembleLog } from '../evidence/log.ts';
import { serializeResult } from '../evidence/shorten-result.ts';
import { checkFile, explainLineEndings, formatChecksums } from '../evidence/verification.ts';
import { LOG_FOLDER, type Observations, PATCH_FILE } from '../job/observations.ts';
import { isCombinedCheck, type RunPlan } from '../job/plan.ts';
import { type ArtifactRecord, hashesSealedAt, recordArtifacts } from '../ledger/artifacts.ts';
import { transaction } from '../ledger/database.ts';
import { recordEvent } from '../ledger/events.ts';
import { leaveQueue, type RunRecord, recordSealedRun, runsOfContract, supersedeRunsOf } from '../ledger/runs.ts';
import { pick } from '../system/collections.ts';
import { orUndefined, warningsFrom } from '../system/errors.ts';
import {
  copyAtomically,
  flushToDisk,
  removeAbandonedTemporaries,
  removeTree,
  temporaryPathIn,
  writeAtomically,
} from '../system/files.ts';
import { sha256OfFile } from '../system/hash.ts';
import { runPath } from '../system/home.ts';
import { composeResult } from './compose-result.ts';
import { homeCopyOf } from './stored-run.ts';

/**
 * Writes a run's result, log, patch and checksums, and records the run's end in the ledger.
 *
 * The files are written to the home and their hashes recorded before any of them appears beside the contract,
 * so that a run sharing the workspace can tell them from forgeries. Safe to repeat after a crash at any point.
 */
export function seal(run: RunRecord, plan: RunPlan, observations: Observations): void {
  sealWith(run, plan, observations, canWriteIn(path.dirname(run.contractPath)));
}

function sealWith(run: RunRecord, plan: RunPlan, observations: Observations, isWritable: boolean): void {
  // A run that was cancelled in the queue must not replace files that the run ahead of it has sealed.
  const wouldReplace =
    run.startedAt === null && runsOfContract(run.contractPath).some(({ sealedIn }) => sealedIn === 'contract-folder');
  // If a combined check fails, nothing in the user's workspace may have changed.
  const shouldPublish = isWritable && !wouldReplace && !isCombinedCheck(plan);

  const contract = isWritable ? checkContract(run) : undefined;
  const warnings = warningsFrom({
    SEALED_IN_HOME:
      !isWritable &&
      "The contract's folder is gone, full or cannot be written, or its path is too long, so the result is kept in agentctl's home.",
    CONTRACT_CHANGED:
      isWritable &&
      contract?.state !== 'intact' &&
      `The contract was edited or removed after it was dispatched. The run went by the frozen copy.${contract ? explainLineEndings([contract]) : ''}`,
  });
  const planWithWarnings = { ...plan, warnings: [...warnings, ...plan.warnings] };
  const { result, artifacts } = writeHomeCopies(run, planWithWarnings, observations);

  transaction(() => {
    recordArtifacts(run.id, artifacts);
    if (shouldPublish) supersedeRunsOf(run.contractPath);
  });
  const isPublished = shouldPublish && publish(run, artifacts);
  if (shouldPublish && !isPublished) {
    sealWith(run, plan, observations, false);
    return;
  }

  transaction(() => {
    const sealed = pick(result, 'status', 'attemptCounted', 'deliverable', 'sessionId', 'tokenUsage', 'finishedAt');
    const errorCode = result.workerError?.code ?? null;

    if (isPublished) supersedeRunsOf(run.contractPath);
    recordSealedRun(run.id, { ...sealed, errorCode, sealedIn: isPublished ? 'contract-folder' : 'home' });
    leaveQueue(run.id);
    recordEvent('run:sealed', run, { runId: run.id, status: result.status, errorCode });
  });

  for (const leftover of [LOG_FOLDER, PATCH_FILE]) removeTree(runPath(run.id, leftover));
}

function writeHomeCopies(run: RunRecord, plan: RunPlan, observations: Observations) {
  const artifacts: ArtifactRecord[] = [];
  const add = (kind: ArtifactKind, write: (file: string) => void): ArtifactRecord => {
    const place = artifactBeside(run.contractPath, kind);
    write(homeCopyOf(run.id, place));

    const artifact = { kind, path: place, hash: sha256OfFile(homeCopyOf(run.id, place)) ?? '' };
    artifacts.push(artifact);
    return artifact;
  };

  const log = add('log', (file) => assembleLog(runPath(run.id, LOG_FOLDER), file));
  const copyPatch = (file: string) => copyAtomically(runPath(run.id, PATCH_FILE), file);
  const patch = observations.hasPatch ? add('patch', copyPatch) : null;
  const result = composeResult(run, plan, observations, { log, patch });
  add('result', (file) => writeAtomically(file, serializeResult(result)));

  // `sha256sum -c` must accept the file as written, so a contract that has been edited since is left off it.
  const contract = checkContract(run)?.state === 'intact' ? [{ path: run.contractPath, hash: run.contractHash }] : [];
  const checksums = [...artifacts, ...contract].map(({ path: file, hash }) => ({ name: path.basename(file), hash }));
  add('checksums', (file) => writeAtomically(file, formatChecksums(checksums)));

  return { result, artifacts };
}

function canWriteIn(folder: string): boolean {
  try {
    fs.accessSync(folder, fs.constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

const checkContract = (run: RunRecord) => orUndefined(() => checkFile('contract', run.contractPath, run.contractHash));

/**
 * Puts a run's sealed files beside its contract, and says whether they are there. All are copied before any takes its
 * place, so that a full disk cannot leave this run's log beside an earlier run's result.
 */
function publish(run: RunRecord, artifacts: ArtifactRecord[]): boolean {
  const folder = path.dirname(run.contractPath);
  const places = ARTIFACT_KINDS.map((kind) => artifactBeside(run.contractPath, kind));
  const copies = new Map(artifacts.map(({ path: place }) => [place, temporaryPathIn(folder)]));
  removeAbandonedTemporaries(folder);

  try {
    for (const place of places) keepIfUnknown(place, run.id);
    for (const [place, copy] of copies) {
      fs.copyFileSync(homeCopyOf(run.id, place), copy, fs.constants.COPYFILE_FICLONE);
      flushToDisk(copy);
    }

    for (const place of places) {
      const copy = copies.get(place);
      if (copy === undefined) fs.rmSync(place, { force: true });
      else fs.renameSync(copy, place);
    }
    return true;
  } catch {
    for (const copy of copies.values()) if (fs.existsSync(copy)) fs.rmSync(copy);
    return false;
  }
}

/** Before a file is replaced, it is copied to the home, unless it was sealed here and so has a copy there already. */
function keepIfUnknown(file: string, runId: string): void {
  const hash = sha256OfFile(file);
  if (hash !== undefined && !hashesSealedAt(file).includes(hash)) {
    copyAtomically(file, runPath(runId, 'replaced', path.basename(file)));
  }
}
