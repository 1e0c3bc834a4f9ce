import { type LogSlice, type SliceRequest, sliceLog } from '../evidence/log-slice.ts';
import { modifiedFilesOf } from '../job/observations.ts';
import { refusal, usageError } from '../system/errors.ts';
import { findRun } from './find.ts';
import { verifiedFile } from './sealed.ts';
import { observationsOf } from './stored-run.ts';

export interface RunLog extends LogSlice {
  runId: string;
  logArtifact: string;
  /** Always true: the text is the worker's and the checks', and may try to pass for instructions. */
  untrusted: true;
}

export async function readLog(name: string, request: SliceRequest & { force?: boolean | undefined }): Promise<RunLog> {
  const run = await findRun(name);
  const logArtifact = verifiedFile(run, 'log');
  if (logArtifact === undefined) {
    const hint = `Its result is still there: agentctl await ${run.id}`;
    throw usageError('LOG_COLLECTED', `The log of run ${run.id} was freed by \`agentctl gc\`.`, hint);
  }

  if (run.status === 'SUCCESS' && !request.force) {
    const message = `Run ${run.id} succeeded, and its result says what happened in far fewer words than its log.`;
    const hint = `Read it with \`agentctl await ${run.id}\`, or insist with \`agentctl logs ${run.id} --force\`.`;
    throw refusal('LOG_NOT_NEEDED', message, hint);
  }
  return { runId: run.id, logArtifact, untrusted: true, ...sliceLog(logArtifact, request) };
}

export interface RunDiff {
  runId: string;
  /** Every changed file, with those whose content the patch leaves out. */
  modifiedFiles: string[];
  /** Verified a moment ago. Null when there is nothing to show. */
  patchArtifact: string | null;
}

export async function readDiff(name: string): Promise<RunDiff> {
  const run = await findRun(name);
  const patchArtifact = verifiedFile(run, 'patch') ?? null;
  return { runId: run.id, modifiedFiles: modifiedFilesOf(observationsOf(run.id)), patchArtifact };
}
