import fs from 'node:fs';
import path from 'node:path';

/** What must have befallen a run for it to end so. No other failure has a cause in the soak. */
const CAUSES = {
  INTERRUPTED: ({ run, kills }) => wasKilled('runner', run, kills) || lostDispatcher(run, kills),
  WORKER_CRASHED: ({ run, kills }) => wasKilled('worker', run, kills),
  STATE_INVALID: ({ run, kills, notes }) => wasKilled('worker', run, kills) && notes.includes('notebook'),
  SCOPE_VIOLATION: ({ notes }) => notes.includes('stray'),
  CHECK_FAILED: ({ run, runs, notes }) => notes.includes('bad') || precedesAllWork(run, runs),
};

/** Holds each verdict against the kills, and against what its worker noted of itself outside the workspace. */
export function auditVerdicts({ box, kills }, runs) {
  return runs.flatMap((run) => {
    const { id, worker, status, result } = run;
    const notes = notesOf(box, id);
    const { code, message } = result.workerError ?? {};
    const isExplained = code === undefined || CAUSES[code]?.({ run, runs, kills, notes });

    return [
      status !== result.status && `Run ${id} is ${status} in the ledger and ${result.status} in its result`,
      notes.filter((note) => note === 'started').length > 1 && `Run ${id} started its worker twice`,
      result.deliverable && worker !== 'none' && !notes.includes('good') && `Run ${id} calls bad work good`,
      !isExplained && `Run ${id} ended as ${code}, which neither a kill nor its work explains: ${message}`,
    ].filter(Boolean);
  });
}

function notesOf(box, runId) {
  const file = path.join(box.signals, runId);
  return fs.existsSync(file) ? fs.readFileSync(file, 'utf8').split('\n') : [];
}

function wasKilled(target, run, kills) {
  return kills.some((victim) => victim.target === target && victim.runId === run.id);
}

/** A command or a flow answers for a run that it admits until a runner claims it. */
function lostDispatcher(run, kills) {
  const admitted = ({ target, root, args, startedAt, killedAt }) =>
    root === run.root &&
    (!['cli', 'undo'].includes(target) || args.join(' ').startsWith(`dispatch ${run.contractPath}`)) &&
    startedAt <= run.createdAt &&
    run.createdAt <= killedAt;
  return run.runnerPid === null && kills.some(admitted);
}

/** A long run tries its checks before any worker has started. */
function precedesAllWork({ root, sequence }, runs) {
  return runs.every((run) => run.root !== root || run.sequence > sequence || run.worker === 'none');
}
