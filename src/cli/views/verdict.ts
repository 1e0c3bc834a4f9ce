import { describeTests, describeUsage } from '../../evidence/describe.ts';
import {
  type Hold,
  holdOn,
  mayBeDoneAlready,
  passedWithKnownFailures,
  proofSentence,
  waysToRelease,
} from '../../evidence/describe-proof.ts';
import { describeFindingsToFix, worstFirst } from '../../evidence/describe-review.ts';
import type { Result } from '../../evidence/result.ts';
import { isHoldCode } from '../../evidence/status.ts';
import type { SealedResult } from '../../runs/sealed.ts';
import { formatDuration } from '../../system/clock.ts';
import { unique } from '../../system/collections.ts';
import { displayName, oneLine, printable } from '../../system/text.ts';
import { failedTestRows, holdRows } from './proof.ts';
import { FAIL, firstFew, HELD, labelled, PASS, type Row, shownPath, style, wrapped } from './style.ts';

const TAIL_LINES = 6;
const REPORT_LINES = 12;

/** A run's outcome on one screen. What was observed comes before what the worker said. `testEdits` is for held work. */
export function verdictView(result: SealedResult, testEdits = ''): string {
  const heading = `${verdictLine(result, holdOn(result))}  ${style.bold(oneLine(result.title))}`;
  return `${heading}\n${style.dim(runFacts(result))}\n\n${labelled(verdictRows(result, testEdits))}`;
}

export function verdictRows(result: SealedResult, testEdits: string): Row[] {
  const { workerError, omitted, summary, proof } = result;
  const hold = holdOn(result);
  const warnings = result.warnings.filter(({ code }) => hold === null || !isHoldCode(code));
  const warning = ({ code, message }: { code: string; message: string }) => wrapped(`${code}: ${message}`, 300);
  const falseClaims = firstFew(result.discrepancies, 5, ({ message }) => wrapped(message, 300));

  return [
    ['Reason', workerError && wrapped(workerError.message, 900)],
    ['Proof', wrapped(proofSentence(result) ?? '')],
    ...(hold ? holdRows(hold, testEdits) : []),
    ...(proof ? failedTestRows(proof, omitted['proof.broken']) : []),
    ['Warnings', firstFew(warnings, 5, warning, omitted.warnings).map((line) => style.yellow(line))],
    ['Changed', changedFiles(result)],
    ['Earlier work', firstFew(earlierWork(result), 5, (file) => displayName(file))],
    ['Allowed', firstFew(result.allowances, 5, ({ path, reason }) => oneLine(`${displayName(path)}: ${reason}`))],
    ['Checks', checkLines(result.commands, result.omitted.commands)],
    ['RED', result.red && (result.red.proved ? 'proved: the checks fail without the new code' : 'not proved')],
    ['Tests', result.tests && describeTests(result.tests)],
    ['False claims', falseClaims.map((line) => style.red(line))],
    ['Worker said', !workerError?.message.includes(summary) && result.workerType !== 'none' && wrapped(summary, 300)],
    ['Findings', firstFew(worstFirst(result.findings), 8, describeFinding, omitted.findings)],
    ['Report', result.report && firstFew(linesOf(result.report), REPORT_LINES, (line) => line)],
    ['Limitations', firstFew(result.limitations, 3, (limitation) => wrapped(limitation, 200))],
    ['Tokens', describeUsage(result.tokenUsage)],
    ['Worktree', result.worktree && shownPath(result.worktree)],
    ['Sandbox', result.sandbox],
    ['Result', `${shownPath(result.resultArtifact)} ${style.dim('(hashes verified)')}`],
    ['To release', hold && waysToRelease(hold, 'accept it with a note that says why').flatMap((way) => wrapped(way))],
    ['Next', style.bold(printable(result.next.command))],
  ];
}

function verdictLine(result: Result, hold: Hold | null): string {
  const { status, workerError, deliverable, rescued } = result;
  const undecided = (...parts: string[]) => `${HELD} ${style.bold.yellow(parts.join(' · '))}`;
  if (hold !== null) return undecided('HELD', ...unique(hold.reasons.map(({ code }) => code)));
  if (mayBeDoneAlready(result)) return undecided('NO_CHANGE', 'may be done already');
  const toFix = describeFindingsToFix(result);
  if (toFix !== null) return `${FAIL} ${style.bold.red(`CHANGES NEEDED · ${toFix}`)}`;

  const remark = deliverable ? rescued && 'rescued and deliverable' : status === 'SUCCESS' && 'not deliverable';
  const verdict = [status, workerError?.code, remark].filter(Boolean).join(' · ');
  return `${deliverable ? PASS : FAIL} ${style.bold[deliverable ? 'green' : 'red'](verdict)}`;
}

function runFacts(result: Result): string {
  const { runId, phaseId, taskId, taskType, workerType } = result;
  const duration = formatDuration(Math.max(0, Date.parse(result.finishedAt) - Date.parse(result.startedAt)));
  const attempt = result.attemptCounted ? `attempt ${result.attempt}` : 'no attempt used';
  const author = result.editedBy === undefined ? workerType : `edited by ${result.editedBy}`;
  const parts = [`run ${runId}`, `${phaseId}/${taskId}`, taskType, author, attempt, duration];
  return `  ${oneLine(parts.join(' · '), 400)}`;
}

function changedFiles({ modifiedFiles, violations, omitted }: Result): string[] {
  const rules = new Map(violations.map(({ path, rule }) => [path, rule]));
  const files = [...new Set([...rules.keys(), ...modifiedFiles])];
  const describe = (file: string) =>
    rules.has(file) ? style.red(`${changedName(file)}  (${rules.get(file)})`) : changedName(file);

  return files.length === 0 ? ['nothing'] : firstFew(files, 10, describe, omitted.modifiedFiles);
}

/** A name with control characters is given twice: as it would look in a terminal, and as it is. */
function changedName(file: string): string {
  const [apparent, actual] = [displayName(printable(file)), displayName(file)];
  return apparent === actual ? actual : `${apparent}  (on disk: ${actual})`;
}

/** The files that only the task's earlier runs changed. The verdict covers those too. */
function earlierWork({ taskModifiedFiles, modifiedFiles, omitted }: Result): string[] {
  return omitted.modifiedFiles ? [] : taskModifiedFiles.filter((file) => !modifiedFiles.includes(file));
}

/** The last lines that name a failure, since a test runner's output ends with totals. If none does, the last lines. */
function failureLines(output: string): string[] {
  const lines = linesOf(output);
  const failures = lines.filter((line) => /^(not ok|✖|FAIL|--- FAIL|E )|Error\b.*:/.test(line));
  return [...new Set(failures.length > 0 ? failures : lines)].slice(-TAIL_LINES);
}

type ShownCheck = Result['commands'][number];

export function checkLines(commands: ShownCheck[], omitted = 0): string[] {
  if (commands.length === 0) return ['none ran'];

  const firstFailed = commands.find(({ failure }) => failure !== null);
  const ending = (check: ShownCheck) =>
    passedWithKnownFailures(check) ? 'with known failures' : check.failure && oneLine(check.failure);
  const describe = (check: ShownCheck) => [
    `${check.failure === null ? PASS : FAIL} ${oneLine(check.command, 100)}  ` +
      style.dim([ending(check), formatDuration(check.durationMs)].filter(Boolean).join(', ')),
    ...(check === firstFailed ? failureLines(check.outputTail) : []).map((line) => style.dim(`  │ ${line}`)),
  ];
  return firstFew(commands, 8, describe, omitted);
}

function describeFinding({ severity, message, file, line }: Result['findings'][number]): string[] {
  const place = [file, line].filter((part) => part !== undefined).join(':');
  return wrapped(`[${severity}] ${place && `${place} `}${message}`, 300);
}

function linesOf(text: string): string[] {
  return text
    .split('\n')
    .map((line) => oneLine(line, 140))
    .filter((line) => line !== '');
}
