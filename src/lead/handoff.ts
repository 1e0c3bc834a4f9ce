import { loadHistory } from '../attempts/history.ts';
import { taskStatusOf } from '../attempts/task-state.ts';
import { describeTests, failedFirst } from '../evidence/describe.ts';
import { holdOn, mayBeDoneAlready, passedWithKnownFailures, proofSentence } from '../evidence/describe-proof.ts';
import { describeFindingsToFix, findingsToFix, worstFirst } from '../evidence/describe-review.ts';
import type { NextStep, Result } from '../evidence/result.ts';
import { isHoldCode } from '../evidence/status.ts';
import type { RunRecord } from '../ledger/runs.ts';
import { findRun } from '../runs/find.ts';
import { readSealedResult, type SealedResult } from '../runs/sealed.ts';
import { displayName, oneLine, shellWord } from '../system/text.ts';
import { obstacleOf } from '../tasks/obstacles.ts';

/** Verifies a run's sealed files, and summarises the run for the lead who continues the work. */
export async function handoffOf(name: string) {
  const run = await findRun(name);
  const result = readSealedResult(run);
  const { runId, status, deliverable, resultArtifact, resultHash } = result;
  const sections: HandoffSections = {
    result: printableLines(conclusions(result)),
    evidence: printableLines(evidence(result)),
    changes: printableLines(changes(result), 'No file changed.'),
    risks: printableLines(risks(result), 'None observed or claimed.'),
    next: printableLines([await nextStepOf(run, result)]),
  };

  return { runId, status, deliverable, resultArtifact, resultHash, sections, text: handoffText(sections) };
}

/** The next step in the result is out of date once the task has a later run or has ended, or its files have changed. */
async function nextStepOf(run: RunRecord, result: SealedResult): Promise<string | null> {
  const { next } = result;
  const history = loadHistory(run.taskRef);
  const { state } = taskStatusOf(history);
  if (state === 'accepted' || state === 'closed') return null;

  const isLatest = history.runs.at(-1)?.id === run.id;
  if (!isLatest) return `The task has later runs: agentctl task show ${shellWord(history.name)}`;
  if (findingsToFix(result).length > 0) return `Accept nothing until the findings are fixed: ${next.command}`;
  const obstacle = await obstacleOf(history);
  if (obstacle?.kind === 'stale' || obstacle?.kind === 'undone') return `${obstacle.message} Next: ${obstacle.next}`;

  const advice = mayBeDoneAlready(result)
    ? 'Close the task if it is done, or else say what is missing'
    : ADVICE[next.action];
  return `${advice}: ${next.command}`;
}

const ADVICE: Record<NextStep['action'], string> = {
  deliver: 'Review the work, then',
  retry: 'Try again',
  takeover: 'Take the task over',
  answer: "Answer the worker's question",
  wait: 'Wait for the provider, then',
  'fix-setup': 'Fix the set-up, then',
  halt: 'Stop, and tell the user',
};

const HEADINGS = ['result', 'evidence', 'changes', 'risks', 'next'] as const;

/** The lines under each heading. Each is one printable line. */
type HandoffSections = Record<(typeof HEADINGS)[number], string[]>;

type Line = string | false | null;

const LONGEST_LINE = 1500;
const LONGEST_REPORT = 1200;

/** Every line but a heading starts with a dash, so nothing that a worker wrote can pass for one. */
function handoffText(sections: HandoffSections): string {
  return HEADINGS.filter((heading) => sections[heading].length > 0)
    .map((heading) => [heading.toUpperCase(), ...sections[heading].map((line) => `- ${line}`)].join('\n'))
    .join('\n\n');
}

function conclusions(result: Result): Line[] {
  const { status, workerError, deliverable, rescued, summary, report } = result;
  const passed = holdOn(result) === null ? 'deliverable' : 'held for a look';
  const toFix = describeFindingsToFix(result);
  const verdict =
    toFix === null
      ? [status, workerError?.code, rescued && 'rescued', deliverable ? passed : 'not deliverable']
      : ['CHANGES NEEDED', toFix];
  const isWorkersOwn = result.workerType !== 'none' && summary !== '' && !workerError?.message.includes(summary);

  return [
    `${verdict.filter(Boolean).join(', ')}: ${oneLine(result.title)}`,
    `Run ${result.runId}, ${result.taskType} of ${result.phaseId}/${result.taskId} by ${result.workerType}`,
    workerError && `Reason: ${oneLine(workerError.message, 500)}`,
    isWorkersOwn && `Claimed summary: ${oneLine(summary, 500)}`,
    report && `Claimed report: ${oneLine(report, LONGEST_REPORT)}`,
  ];
}

function evidence(result: SealedResult): Line[] {
  const { commands, tests, omitted, resultArtifact, resultHash } = result;
  const proved = proofSentence(result);
  const ending = (check: Result['commands'][number]) =>
    passedWithKnownFailures(check) ? 'passed, with known failures' : oneLine(check.failure ?? 'passed');
  const checks = failedFirst(commands).map((check) => `Observed: \`${oneLine(check.command, 150)}\` ${ending(check)}`);

  return [
    proved && `Proof: ${proved}`,
    commands.length === 0 && 'Observed: no check ran',
    ...firstLines(checks, 8, 'checks', omitted.commands),
    tests && `Observed: ${describeTests(tests)}`,
    `Verified: ${resultArtifact} (sha256 ${resultHash})`,
  ];
}

function changes({ modifiedFiles, taskModifiedFiles, omitted }: Result): Line[] {
  const own = modifiedFiles.map((file) => `Changed: ${displayName(file)}`);
  // If this run's list was shortened, the task's other files may be from this run too.
  const others = omitted.modifiedFiles ? [] : taskModifiedFiles.filter((file) => !modifiedFiles.includes(file));
  const earlier = others.map((file) => `Changed earlier in the task: ${displayName(file)}`);

  return [
    ...firstLines(own, 20, 'files', omitted.modifiedFiles),
    ...firstLines(earlier, 10, 'earlier files', omitted.taskModifiedFiles),
  ];
}

function risks(result: Result): Line[] {
  const lists = {
    violations: result.violations.map(({ path, rule }) => `Violation: ${displayName(path)} (${rule})`),
    allowances: result.allowances.map(
      ({ path, reason }) => `Allowed violation: ${oneLine(`${displayName(path)}: ${reason}`, 300)}`,
    ),
    discrepancies: result.discrepancies.map(({ message }) => `False claim: ${oneLine(message, 300)}`),
    warnings: result.warnings.map(({ code, message }) =>
      isHoldCode(code) ? `Hold ${code}: ${message}` : `Warning ${code}: ${oneLine(message, 300)}`,
    ),
    findings: worstFirst(result.findings).map(describeFinding),
    limitations: result.limitations.map((limitation) => `Claimed limitation: ${oneLine(limitation, 300)}`),
  };

  return [
    result.outputTruncated && "The worker's answer was cut to fit the result.",
    ...Object.entries(lists).flatMap(([name, lines]) => firstLines(lines, 5, name, result.omitted[name])),
  ];
}

function describeFinding({ severity, message, file, line }: Result['findings'][number]): string {
  const place = [file, line].filter((part) => part !== undefined).join(':');
  return `Claimed finding (${severity}): ${place && `${oneLine(place)} `}${oneLine(message, 300)}`;
}

function firstLines(lines: string[], most: number, nouns: string, omitted = 0): Line[] {
  const rest = Math.max(0, lines.length - most) + omitted;
  return [...lines.slice(0, most), rest > 0 && `More ${nouns}: ${rest}`];
}

function printableLines(lines: Line[], ifEmpty?: string): string[] {
  const present = lines.flatMap((line) => (line ? oneLine(line, LONGEST_LINE) : []));
  return present.length === 0 && ifEmpty !== undefined ? [ifEmpty] : present;
}
