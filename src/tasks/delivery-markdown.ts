import type { TaskState } from '../attempts/task-state.ts';
import { describeTests, describeUsage } from '../evidence/describe.ts';
import { holdOn, mayBeDoneAlready, passedWithKnownFailures, proofSentence } from '../evidence/describe-proof.ts';
import { describeFindingsToFix } from '../evidence/describe-review.ts';
import type { Allowance } from '../evidence/result.ts';
import { isHoldCode } from '../evidence/status.ts';
import type { Decision, TaskCommit } from '../ledger/events.ts';
import type { SealedResult } from '../runs/sealed.ts';
import { formatDuration } from '../system/clock.ts';
import { sumBy } from '../system/collections.ts';
import type { Warning } from '../system/errors.ts';
import { fenced, listSome, oneLine, plural, printable } from '../system/text.ts';
import type { ReviewFinding } from '../workers/answer/answer.ts';
import { describeHoldReasons, describeTestEdits, describeWaysToRelease } from './delivery-proof.ts';
import { bullets, code, plain, table } from './delivery-text.ts';
import type { Attempt } from './describe.ts';
import type { Spending } from './usage.ts';

export interface DeliveredFile {
  path: string;
  change: 'added' | 'modified' | 'deleted';
  /** Null for a binary file. */
  lines: { added: number; removed: number } | null;
}

export interface DeliveryFacts extends Pick<SealedResult, 'runId' | 'phaseId' | 'taskId' | 'title' | 'proof'> {
  state: TaskState;
  acceptance: Decision | null;
  /** The run by which `accept` checked the work again, and the files whose change called for that. */
  checkedAgain: { runId: string; passed: boolean; changedFiles: string[] } | null;
  /** The task's whole diff. Null once `gc` has freed its snapshots. */
  files: DeliveredFile[] | null;
  /** What accepting the run wrote into the user's workspace. Null unless it ran in a worktree, and is accepted. */
  applied: { workspace: string; files: string[] } | null;
  /** The commit that accepting it made, the branch that got it, and the pull request for that. Each may be null. */
  commit: string | null;
  branch: string | null;
  /** Those of the files that are not in the commit. */
  leftOut: string[];
  pullRequest: TaskCommit['pullRequest'];
  attempts: Attempt[];
  concerns: Warning[];
  allowances: Allowance[];
  /** The words of the worker that last changed the code. */
  summary: string | null;
  /** The files that the lead edited in a takeover. */
  leadEdits: string[];
  /** What each person who took over edited. */
  editsByHand: { by: string; files: string[] }[];
  /** Those of the reviews since the code last changed. */
  findings: ReviewFinding[];
  /** From this run, and from the last one that changed anything. */
  limitations: string[];
  spending: Spending;
}

/** What a worker or a file name contributes stays text: it can add no link, image, mention or HTML to a pull request. */
export function deliveryMarkdown(facts: DeliveryFacts, result: SealedResult, testEdits: string): string {
  const { concerns, allowances, limitations, attempts } = facts;
  const hold = holdOn(result);
  const proved = proofSentence(result);
  const otherWarnings = result.warnings.filter(({ code }) => !concerns.some((concern) => concern.code === code));
  const remarks = [...concerns, ...result.discrepancies, ...otherWarnings].filter(
    ({ code }) => hold === null || !isHoldCode(code),
  );
  const remarkLines = bullets(remarks, ({ code, message }) => `${code}: ${plain(message)}`);
  const rescued = attempts.filter(({ errorCode }) => errorCode === 'SCHEMA_MISMATCH');

  const sections = {
    Proof: proved === null ? '' : `${plain(proved)}.`,
    'Needs a look': [...(hold ? describeHoldReasons(hold) : []), remarkLines].filter(Boolean).join('\n'),
    'Changes to the tests': hold ? describeTestEdits(hold, testEdits) : '',
    'To release the hold': hold && isStillHeld(facts) ? describeWaysToRelease(hold, result.runId) : '',
    Summary: describeWork(facts),
    Changes: describeFiles(facts.files),
    'Allowed outside the scope': bullets(allowances, describeAllowance),
    'Checks that agentctl ran': describeChecks(result) + describeSecondRun(facts),
    Report: result.report === null ? '' : fenced(printable(result.report), 'markdown'),
    'Findings of the review': bullets(facts.findings, describeFinding),
    Attempts: table(['Run', 'Type', 'Worker', 'Outcome'], attempts.map(attemptRow)),
    Rescue: bullets(rescued, describeRescue),
    Limitations: bullets(limitations, plain) || 'None was reported.',
    Tokens: describeSpending(facts),
  };
  return [
    `# ${plain(facts.title)}`,
    statusLine(facts, result),
    ...Object.entries(sections).flatMap(([heading, body]) => (body === '' ? [] : `## ${heading}\n\n${body}`)),
    `Result ${code(result.runId)}, SHA-256 ${code(result.resultHash)}.`,
  ].join('\n\n');
}

const describeAllowance = ({ path, reason, by }: Allowance) => `${code(path)}: ${plain(reason)} (${plain(by)})`;

const describeFinding = ({ severity, message, file }: ReviewFinding) =>
  `${severity}${file ? ` in ${code(file)}` : ''}: ${plain(message)}`;

const describeRescue = ({ runId, reason }: Attempt) =>
  `The answer of ${code(runId)} was malformed and was rescued: ${plain(reason ?? '')}`;

const isStillHeld = ({ acceptance, concerns }: DeliveryFacts) =>
  acceptance === null && concerns.some(({ code }) => isHoldCode(code));

function whyNotAccepted(facts: DeliveryFacts, result: SealedResult): string {
  if (mayBeDoneAlready(result)) return 'nothing was changed, and the task may be done already (NO_CHANGE)';
  if (!result.deliverable) return `not deliverable (${result.workerError?.code ?? result.status})`;
  const toFix = describeFindingsToFix(result);
  if (toFix !== null) return `the review has ${toFix}`;
  return isStillHeld(facts)
    ? 'the checks pass, but the work is held for a look'
    : 'deliverable, and waiting for review';
}

function statusLine(facts: DeliveryFacts, result: SealedResult): string {
  const { acceptance, phaseId, taskId } = facts;
  const task = `Task ${code(`${phaseId}/${taskId}`)}.`;
  if (acceptance === null) return `${task} **Not accepted**: ${whyNotAccepted(facts, result)}.`;

  const note = acceptance.note === null ? '' : `\n\n> ${plain(acceptance.note)}`;
  return `${task} **Accepted** by ${plain(acceptance.by)} on ${acceptance.at.slice(0, 10)}.${note}`;
}

function describeWork({ summary, leadEdits, editsByHand }: DeliveryFacts): string {
  const byLead = leadEdits.length > 0 && `The lead took over, and edited ${listSome(leadEdits.map(code))}.`;
  const byHand = editsByHand.map(({ by, files }) => `${plain(by)} edited ${listSome(files.map(code))} by hand.`);
  return [byLead, ...byHand, summary && `In the worker's words: ${plain(summary)}`].filter(Boolean).join('\n\n');
}

function describeFiles(files: DeliveredFile[] | null): string {
  if (files === null) return 'Unknown: the snapshots are gone.';
  if (files.length === 0) return 'None.';

  const sum = (side: 'added' | 'removed') => sumBy(files, ({ lines }) => lines?.[side] ?? 0);
  const rows = files.map(({ path, change, lines }) => [
    code(path),
    change,
    lines === null ? 'binary' : `+${lines.added} -${lines.removed}`,
  ]);
  return `${plural(files.length, 'file')}, +${sum('added')} -${sum('removed')}.\n\n${table(['File', 'Change', 'Lines'], rows)}`;
}

function describeChecks({ commands, tests }: SealedResult): string {
  if (commands.length === 0) return 'None.';

  const rows = commands.map((check) => [
    code(oneLine(check.command, 300)),
    passedWithKnownFailures(check) ? 'passed, with known failures' : plain(check.failure ?? 'passed'),
    formatDuration(check.durationMs),
  ]);
  return table(['Command', 'Outcome', 'Time'], rows) + (tests === null ? '' : `\n\n${describeTests(tests)}.`);
}

function describeSecondRun({ checkedAgain }: DeliveryFacts): string {
  if (checkedAgain === null) return '';

  const { runId, passed, changedFiles } = checkedAgain;
  const outcome = passed ? 'passed' : '**did not pass**';
  return `\n\nThe workspace changed afterwards (${listSome(changedFiles.map(code))}), so the checks were run again, as ${code(runId)}, and ${outcome}.`;
}

function attemptRow(attempt: Attempt): string[] {
  const { runId, taskType, purpose, inTakeover, workerType, status, errorCode, held } = attempt;
  const work = inTakeover ? `${taskType} (takeover)` : taskType;
  const kind = { work, lead: "lead's edits (takeover)", recheck: inTakeover ? 'edits by hand' : 'recheck' }[purpose];
  const outcome = attempt.findingsToFix > 0 ? 'CHANGES NEEDED' : (errorCode ?? status);
  return [code(runId), kind, plain(workerType), `${outcome}${held ? ' (held)' : ''}`];
}

function describeSpending({ spending }: DeliveryFacts): string {
  const { tokenUsage, runs, runsWithUnknownTokens, runsWithUnknownCost, durationMs } = spending;
  const isPartial =
    (tokenUsage.total !== null && runsWithUnknownTokens > 0) ||
    (tokenUsage.costUsd !== null && runsWithUnknownCost > 0);
  const caveat = isPartial ? ' Some runs reported none, so this is a lower bound.' : '';
  return `Used: ${describeUsage(tokenUsage)}, over ${plural(runs, 'run')} and ${formatDuration(durationMs)}.${caveat}`;
}
