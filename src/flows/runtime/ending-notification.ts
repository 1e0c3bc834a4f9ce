import { isWorkspaceRun } from '../../attempts/task-state.ts';
import type { Config } from '../../config/config.ts';
import { isLive, type RunRecord } from '../../ledger/runs.ts';
import type { NotificationReport } from '../../notify/send.ts';
import { readSealedResult, type SealedResult } from '../../runs/sealed.ts';
import { EXIT, type ExitCode, orUndefined } from '../../system/errors.ts';
import { fenced, plural } from '../../system/text.ts';
import type { FlowObserver } from './driver.ts';
import { hasChannel, type NotificationText, notifyProject, projectName } from './notification.ts';

export interface FlowEnding {
  exitCode: ExitCode;
  message: string;
  /** The command to type next, if there is one. */
  next: string | null;
}

export interface Notified {
  /** Null when nothing was sent, because no channel is set or the flow was interrupted. */
  notification: NotificationReport | null;
}

/** What a flow works on, as its notification names it. */
export interface FlowSubject {
  /** As in `solve auth/token-expiry`. */
  name: string;
  workspace: string;
  config: Config;
  /** The command that shows where it stands. */
  statusCommand: string;
  /** Oldest first. */
  runs(): RunRecord[];
}

export async function notifyEnding(
  subject: FlowSubject,
  ending: FlowEnding,
  { signal, onWarning }: FlowObserver,
): Promise<NotificationReport | null> {
  if (signal?.aborted || !hasChannel(subject.config)) return null;

  const delivery = await notifyProject(signal, describeEnding(subject, ending), subject);
  for (const { channel, error } of delivery.failures)
    onWarning?.({ code: 'NOTIFY_FAILED', message: `The notification did not reach ${channel}. ${error}` });
  return delivery;
}

const STATUS_WORDS = { done: 'Done', blocked: 'Blocked', stopped: 'Stopped' };

/** Says which project stopped, how and why, whether its checks passed, and where to look. */
function describeEnding(subject: FlowSubject, { exitCode, message, next }: FlowEnding): NotificationText {
  const status = exitCode === EXIT.ok ? 'done' : exitCode === EXIT.decision ? 'blocked' : 'stopped';
  const result = lastResultOf(subject);

  const facts = [
    `Project: ${codeSpan(subject.workspace)}`,
    `Flow: ${codeSpan(subject.name)}`,
    ...(result ? [`Last run: ${codeSpan(result.runId)}, in ${codeSpan(result.resultArtifact)}`] : []),
    `Look with: ${codeSpan(subject.statusCommand)}`,
    ...(next === null ? [] : [`Next: ${codeSpan(next)}`]),
  ];

  return {
    status,
    title: `${STATUS_WORDS[status]}: ${projectName(subject.workspace)}, ${subject.name}`,
    // The reason may hold a worker's words, of any length. It is fenced, and last so that a cut spares the rest.
    message: [
      `${STATUS_WORDS[status]} with exit ${exitCode}; ${describeChecks(result)}.`,
      facts.map((fact) => `- ${fact}`).join('\n'),
      `Why:\n${fenced(message)}`,
    ].join('\n\n'),
  };
}

/** Of the last run that could run checks. Null if there is none, and undefined if it cannot be read or trusted. */
function lastResultOf({ runs }: FlowSubject): SealedResult | null | undefined {
  return orUndefined(() => {
    const run = runs().findLast(isWorkspaceRun);
    if (run === undefined) return null;
    return isLive(run) ? undefined : readSealedResult(run);
  });
}

function describeChecks(result: SealedResult | null | undefined): string {
  if (result === undefined) return 'whether the checks passed is unknown';
  if (result === null) return 'no checks ran';

  const { commands, workerError } = result;
  if (workerError?.code === 'CHECK_FAILED' || commands.some(({ failure }) => failure !== null))
    return 'the checks failed in the last run';
  if (commands.length === 0) return 'no checks ran in the last run';
  return `${plural(commands.length, 'check')} passed in the last run`;
}

/** A Markdown code span that `text` cannot close. */
function codeSpan(text: string): string {
  const line = text.replace(/\s+/g, ' ');
  const longestRun = (line.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);

  const ticks = '`'.repeat(longestRun + 1);
  return longestRun === 0 ? `${ticks}${line}${ticks}` : `${ticks} ${line} ${ticks}`;
}
