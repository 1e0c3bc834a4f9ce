import fs from 'node:fs';
import { hasOnlyKnownFailures, knownFailuresOf } from '../../checks/known-failures.ts';
import { type CheckOutcome, runCheck } from '../../checks/run-check.ts';
import { isReadOnly, repeatableChecks } from '../../contract/contract.ts';
import type { Redactor } from '../../evidence/redact.ts';
import { hookFile, putBackByHook } from '../../job/hook-files.ts';
import { processMark } from '../../job/observations.ts';
import { isProofOn } from '../../job/plan.ts';
import { redactOutput, redactorFor } from '../../job/redactor.ts';
import { compareSnapshots } from '../../snapshot/compare.ts';
import { loadSnapshot } from '../../snapshot/manifests.ts';
import { objectPath } from '../../snapshot/objects.ts';
import { restoreFiles, reversalsOf } from '../../snapshot/restore-files.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';
import { isEnvFile } from '../../snapshot/special-files.ts';
import { retakeSnapshot } from '../../snapshot/take.ts';
import { readOwnJson, writeAtomically } from '../../system/files.ts';
import { renderTemplate } from '../../system/package.ts';
import type { Launch } from '../../system/processes/launch.ts';
import { supervise } from '../../system/processes/supervise.ts';
import { fenced, plural, printable } from '../../system/text.ts';
import { workChanges } from '../../verdict/changes.ts';
import { pathRules } from '../../verdict/path-rules.ts';
import type { GuardedRun } from './run.ts';

interface Stops {
  timesSentBack: number;
  /** The workspace as it was when the worker was last let go. An agent may ask twice. */
  releasedAt: string | null;
}

const HEARTBEAT_MS = 200;
/** The share of the worker's remaining time that the checks may take. The rest is for handing in its answer. */
const TIME_SHARE = 0.8;
const ENDING_SIGNALS = ['SIGTERM', 'SIGINT', 'SIGHUP'];
const GIVES_UP = /"status"\s*:\s*"(blocked|failed)"/;

/** Runs the contract's checks, and returns what to send the worker back with, or null to let it go. */
export async function objectionToStopping(lastWords: string, run: GuardedRun): Promise<string | null> {
  const { contract } = run.plan;
  // A worker that may change nothing could not mend a failure.
  if (repeatableChecks(contract.checks).length === 0 || isReadOnly(contract.taskType)) return null;

  const beat = () => fs.writeFileSync(hookFile(run.folder, 'heartbeat'), '.');
  const heartbeat = setInterval(beat, HEARTBEAT_MS);
  try {
    beat();
    return await checkBeforeStopping(run, GIVES_UP.test(lastWords));
  } finally {
    clearInterval(heartbeat);
  }
}

async function checkBeforeStopping(run: GuardedRun, givesUp: boolean): Promise<string | null> {
  const { plan, folder } = run;
  const file = hookFile(folder, 'stops');
  const stops = readOwnJson<Stops>(file) ?? { timesSentBack: 0, releasedAt: null };
  const remember = (changed: Partial<Stops>) => writeAtomically(file, JSON.stringify({ ...stops, ...changed }));

  const retriesLeft = plan.config.guards.stopRetries - stops.timesSentBack;
  if (retriesLeft <= 0) return null;

  const { mayChange } = pathRules({ plan, sealedFiles: {} });
  const now = await retakeSnapshot(run.baseline(), mayChange, { mayBeBroken: true });
  if (stops.releasedAt !== null && compareSnapshots(loadSnapshot(stops.releasedAt), now).length === 0) return null;

  const redactor = redactorFor(plan, now.files.keys().filter(isEnvFile), await run.secrets());
  const { failed, left } = givesUp ? { failed: undefined, left: now } : await checkAndTidy(run, redactor, now);

  remember(failed ? { timesSentBack: stops.timesSentBack + 1, releasedAt: null } : { releasedAt: left.id });
  if (failed === undefined) return null;

  const prompt = renderTemplate('prompts/sent-back.md', {
    reason: failed.failure?.reason ?? '',
    command: fenced(failed.cwd === '.' ? failed.command : `# in ${failed.cwd}\n${failed.command}`, 'sh'),
    output: fenced(printable(failed.outputTail)),
    retries: plural(retriesLeft - 1, 'more time'),
  });
  return redactor.text(prompt);
}

/** A run that is being ended gives its processes a grace period, which is used to put back what the checks wrote. */
async function checkAndTidy(run: GuardedRun, redactor: Redactor, found: Snapshot) {
  const cutShort = new AbortController();
  const abort = () => cutShort.abort();
  const timer = setTimeout(abort, Math.max(0, Math.round((run.deadline - Date.now()) * TIME_SHARE)));
  for (const signal of ENDING_SIGNALS) process.on(signal, abort);

  try {
    const failed = await firstFailure(run, launcher(run, redactor, cutShort.signal), cutShort.signal);
    return { failed, left: await putBackForbiddenWrites(run, found) };
  } finally {
    clearTimeout(timer);
    for (const signal of ENDING_SIGNALS) process.off(signal, abort);
  }
}

/** Returned only if the worker can do something about it. */
async function firstFailure(run: GuardedRun, launch: Launch, cancel: AbortSignal): Promise<CheckOutcome | undefined> {
  const { root, plan, env } = run;
  const context = {
    root,
    env,
    defaultTimeoutSeconds: plan.config.checkTimeoutSeconds,
    launch,
    asksForNames: isProofOn(plan),
  };

  for (const check of repeatableChecks(plan.contract.checks)) {
    const outcome = await runCheck(check, context);
    if (cancel.aborted) return undefined;
    if (isProofOn(plan) && hasOnlyKnownFailures(outcome, knownFailuresOf(plan))) continue;
    if (outcome.failure !== null) return outcome.failure.code === 'CHECK_FAILED' ? outcome : undefined;
  }
  return undefined;
}

/** The checks also inherit the run's own mark, so they end with the run even if this process is killed. */
function launcher({ plan, folder }: GuardedRun, redactor: Redactor, cancel: AbortSignal): Launch {
  return async (program) => {
    const { onOutput, end } = redactOutput(redactor, program.onOutput);
    const mark = `${processMark(plan.runId)}_STOP`;
    const exit = await supervise({ ...program, onOutput }, { mark, graceSeconds: 0, spoolFolder: folder, cancel });
    end();
    return exit;
  };
}

/*
 * The stop hook runs the checks while the worker's processes are alive, so nobody can tell who wrote what. The verdict
 * therefore excuses nothing that the checks wrote here: a forbidden write is put back, or else held against the worker.
 */

/** Puts back what the contract forbids among the changes since `found`. Returns the workspace as it is left. */
async function putBackForbiddenWrites(run: GuardedRun, found: Snapshot): Promise<Snapshot> {
  const now = await retakeSnapshot(found, undefined, { mayBeBroken: true });
  const context = { plan: run.plan, sealedFiles: await run.sealedFiles() };
  const { mayChange } = pathRules(context, [found, now]);
  const forbidden = workChanges(found, now, context).filter(({ path }) => !mayChange(path));

  const reversals = await reversalsOf(forbidden, now);
  if (reversals.length === 0) return now;

  const records = reversals.map(({ path, before }) => ({ path, keptIn: before && objectPath(before.hash) }));
  writeAtomically(hookFile(run.folder, 'putBack'), JSON.stringify([...putBackByHook(run.folder), ...records]));
  restoreFiles(now, reversals);
  return retakeSnapshot(found, undefined, { mayBeBroken: true });
}
