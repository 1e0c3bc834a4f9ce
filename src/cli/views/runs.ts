import type { RunStage } from '../../ledger/runs.ts';
import type { RunSummary } from '../../runs/status.ts';
import { formatDuration } from '../../system/clock.ts';
import { displayPath } from '../../system/paths.ts';
import { oneLine, plural } from '../../system/text.ts';
import type { Attempt } from '../../tasks/describe.ts';
import { labelled, style, table } from './style.ts';

const STAGES: Record<RunStage, string> = {
  queued: 'Waiting for its turn in the work tree',
  snapshot: 'Taking a snapshot of the workspace',
  working: 'The worker is at work',
  comparing: 'Looking at what changed',
  checking: 'Running the checks',
  recovering: 'Being sealed after its runner died',
  sealed: 'Sealed',
};

export function describeStage({ stage }: RunSummary): string {
  return STAGES[stage];
}

export function runView(run: RunSummary): string {
  const isLive = run.finishedAt === null;

  const details = labelled([
    ['Run', run.runId],
    ['Task', oneLine(`${run.phaseId}/${run.taskId} · ${run.taskType} · attempt ${run.attempt}`)],
    ['Worker', oneLine(run.workerType)],
    ['Stage', isLive && describeStage(run)],
    ['Time', `${duration(run)}, dispatched ${age(run)}`],
    ['Contract', oneLine(displayPath(run.contract), 1000)],
    ['Next', `agentctl ${isLive ? 'watch' : 'await'} ${run.runId}`],
  ]);
  return `${style.bold(describeStatus(run))}  ${oneLine(run.title)}\n${details}`;
}

export function runListView(runs: RunSummary[]): string {
  return table([
    ['RUN', 'STATUS', 'TYPE', 'WORKER', 'DISPATCHED', 'TASK'],
    ...runs.map((run) => [
      run.runId,
      describeStatus(run),
      run.taskType,
      oneLine(run.workerType, 20),
      age(run),
      oneLine(`${run.phaseId}/${run.taskId} (${run.title})`, 80),
    ]),
  ]);
}

type RunVerdict = Pick<RunSummary, 'status' | 'errorCode' | 'deliverable' | 'held' | 'mayBeDoneAlready'> &
  Partial<Pick<RunSummary, 'findingsToFix'>>;

export function describeStatus(run: RunVerdict): string {
  const { status, errorCode, deliverable, held, mayBeDoneAlready, findingsToFix } = run;
  if (findingsToFix) return `CHANGES NEEDED (${plural(findingsToFix, 'finding')})`;

  const remarks = [errorCode && deliverable && 'rescued', held && 'held', mayBeDoneAlready && 'may be done already'];
  const remark = remarks.filter(Boolean).join(', ');
  return [status, errorCode, remark && `(${remark})`].filter(Boolean).join(' ');
}

/** What sort of run one of a task's was. */
export function describeKind({ purpose, taskType, inTakeover, editedBy }: Attempt): string {
  if (editedBy !== null) return `edited by ${oneLine(editedBy)}`;
  return `${purpose === 'work' ? taskType : purpose}${inTakeover ? ' (takeover)' : ''}`;
}

function age({ createdAt }: RunSummary): string {
  return `${formatDuration(Math.max(1000, Date.now() - Date.parse(createdAt)))} ago`;
}

function duration({ createdAt, startedAt, finishedAt }: RunSummary): string {
  const end = finishedAt === null ? Date.now() : Date.parse(finishedAt);
  return formatDuration(Math.max(0, end - Date.parse(startedAt ?? createdAt)));
}
