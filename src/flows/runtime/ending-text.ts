import { isMirrored } from '../../contract/contract.ts';
import { isLive, type RunRecord } from '../../ledger/runs.ts';
import { readSealedResult, type SealedResult } from '../../runs/sealed.ts';
import { EXIT, type ExitCode } from '../../system/errors.ts';
import { fenced, plural } from '../../system/text.ts';
import { type Announcement, projectName } from './announce.ts';

export interface FlowEnding {
  exitCode: ExitCode;
  message: string;
  next: string | null;
}

/** What a flow works on. */
export interface Subject {
  /** As in `solve auth/token-expiry`. */
  name: string;
  workspace: string;
  /** The command that shows where it stands. */
  lookWith: string;
  /** Oldest first. */
  runs(): RunRecord[];
}

const WORDS: Record<Announcement['status'], string> = { done: 'Done', blocked: 'Blocked', stopped: 'Stopped' };

/** Says which project stopped, how and why, whether its checks passed, and where to look. */
export function announcementOf(subject: Subject, { exitCode, message, next }: FlowEnding): Announcement {
  const status = exitCode === EXIT.ok ? 'done' : exitCode === EXIT.decision ? 'blocked' : 'stopped';
  const result = lastResultOf(subject);
  const checks = describeChecks(result);

  const facts = [
    `Project: ${code(subject.workspace)}`,
    `Flow: ${code(subject.name)}`,
    ...(result ? [`Last run: ${code(result.runId)}, in ${code(result.resultArtifact)}`] : []),
    `Look with: ${code(subject.lookWith)}`,
    ...(next === null ? [] : [`Next: ${code(next)}`]),
  ];

  return {
    status,
    title: `${WORDS[status]}: ${projectName(subject.workspace)}, ${subject.name}`,
    // The reason may hold a worker's words, of any length. It is fenced, and last so that a cut spares the rest.
    message: [
      `${WORDS[status]} with exit ${exitCode}; ${checks}.`,
      facts.map((fact) => `- ${fact}`).join('\n'),
      `Why:\n${fenced(message)}`,
    ].join('\n\n'),
  };
}

/** Of the last run that could run checks. Null if there is none, and undefined if it cannot be read or trusted. */
function lastResultOf({ runs }: Subject): SealedResult | null | undefined {
  try {
    const run = runs().findLast(({ taskType }) => !isMirrored(taskType));
    if (run === undefined) return null;
    return isLive(run) ? undefined : readSealedResult(run);
  } catch {
    return undefined;
  }
}

function describeChecks(result: SealedResult | null | undefined): string {
  if (result === undefined) return 'whether the checks passed is unknown';
  if (result === null) return 'no checks ran';

  const { commands, workerError } = result;
  if (workerError?.code === 'CHECK_FAILED' || commands.some(({ exitCode }) => exitCode !== 0))
    return 'the checks failed in the last run';
  return commands.length === 0
    ? 'no checks ran in the last run'
    : `${plural(commands.length, 'check')} passed in the last run`;
}

/** A Markdown code span that `text` cannot close. */
function code(text: string): string {
  const line = text.replace(/\s+/g, ' ');
  const longestRun = (line.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);

  const ticks = '`'.repeat(longestRun + 1);
  return longestRun === 0 ? `${ticks}${line}${ticks}` : `${ticks} ${line} ${ticks}`;
}
