import { firstBytes, lastCharacters } from '../system/text.ts';
import type { ClaimedCommand } from '../workers/answer/answer.ts';
import { failedFirst } from './describe.ts';
import type { Result } from './result.ts';

const LARGEST_RESULT_BYTES = 65_536;
const LARGEST_REPORT_BYTES = 32 * 1024;

/** The most items in a list, and the most bytes in a text. */
interface SizeLimit {
  items: number;
  bytes: number;
}

/** Tried in turn. The last of each is small enough to fit whatever the input. */
const OBSERVATION_LIMITS: SizeLimit[] = [
  { items: 500, bytes: 4000 },
  { items: 100, bytes: 2000 },
  { items: 25, bytes: 600 },
  { items: 5, bytes: 200 },
];
const ANSWER_LIMITS: SizeLimit[] = [
  { items: 200, bytes: LARGEST_REPORT_BYTES },
  { items: 100, bytes: 24_000 },
  { items: 50, bytes: 16_000 },
  { items: 20, bytes: 4000 },
  { items: 3, bytes: 200 },
];

export function serializeResult(result: Result): string {
  return `${JSON.stringify(result, null, 2)}\n`;
}

/**
 * Makes a result fit its size limit. agentctl's own lists are shortened first, which does not change the verdict.
 * Cutting the worker's answer does change it, so in that case `build` is called again, with `outputTruncated` set.
 */
export function shortenResult(build: (outputTruncated: boolean) => Result): Result {
  const whole = build(false);
  const withWholeAnswer = Buffer.byteLength(whole.report ?? '') <= LARGEST_REPORT_BYTES && shortenUntilItFits(whole);
  if (withWholeAnswer) return withWholeAnswer;

  const truncated = build(true);
  for (const limit of ANSWER_LIMITS) {
    const fitting = shortenUntilItFits(cutAnswer(truncated, limit));
    if (fitting !== undefined) return fitting;
  }
  return shortenObservations(cutAnswer(truncated, { items: 0, bytes: 200 }), { items: 0, bytes: 200 });
}

function shortenUntilItFits(result: Result): Result | undefined {
  for (const limit of OBSERVATION_LIMITS) {
    const shortened = shortenObservations(result, limit);
    if (Buffer.byteLength(serializeResult(shortened)) <= LARGEST_RESULT_BYTES) return shortened;
  }
  return undefined;
}

function shortenObservations(result: Result, { items, bytes }: SizeLimit): Result {
  const omitted = { ...result.omitted };
  const shorten = listShortener(items, omitted);
  const cutMessage = <Item extends { message: string }>(item: Item) => ({ ...item, message: cut(item.message, bytes) });

  const { head, status } = result.baseline;
  const { workerError, proof } = result;
  const shortenNames = (list: string, names: string[]) =>
    shorten(`proof.${list}`, names).map((name) => cut(name, bytes));
  const shortenChecks = (name: string, checks: Result['commands']) => {
    const kept = new Set(shorten(name, failedFirst(checks)));
    return checks
      .filter((check) => kept.has(check))
      .map((one) => ({ ...one, command: cut(one.command, bytes), outputTail: lastCharacters(one.outputTail, bytes) }));
  };

  return {
    ...result,
    title: cut(result.title, 400),
    sessionId: result.sessionId && cut(result.sessionId, 1000),
    workerError: workerError && { ...workerError, message: cut(workerError.message, Math.max(bytes, 2000)) },
    baseline: { head, status: status && shorten('baseline.status', status.split('\n')).join('\n') },
    modifiedFiles: shorten('modifiedFiles', result.modifiedFiles),
    taskModifiedFiles: shorten('taskModifiedFiles', result.taskModifiedFiles),
    checkModifiedFiles: shorten('checkModifiedFiles', result.checkModifiedFiles),
    violations: shorten('violations', result.violations),
    allowances: shorten('allowances', result.allowances).map((item) => ({ ...item, reason: cut(item.reason, bytes) })),
    commands: shortenChecks('commands', result.commands),
    red: result.red && {
      ...result.red,
      commands: shortenChecks('red.commands', result.red.commands),
      control: shortenChecks('red.control', result.red.control),
    },
    ...(proof && {
      proof: {
        ...proof,
        fixed: proof.fixed && shortenNames('fixed', proof.fixed),
        broken: proof.broken && shortenNames('broken', proof.broken),
        missing: proof.missing && shortenNames('missing', proof.missing),
        added: proof.added && shortenNames('added', proof.added),
        stillFailing: shortenNames('stillFailing', proof.stillFailing),
        flaky: shortenNames('flaky', proof.flaky),
        testFiles: shorten('proof.testFiles', proof.testFiles),
        signs: shorten('proof.signs', proof.signs).map(cutMessage),
        // A reviewer cannot confirm tests that the result does not list.
        reviewerMayRelease:
          proof.reviewerMayRelease && Math.max(proof.broken?.length ?? 0, proof.testFiles.length) <= items,
        reasons: proof.reasons.map(cutMessage),
      },
    }),
    discrepancies: shorten('discrepancies', result.discrepancies).map(cutMessage),
    warnings: shorten('warnings', result.warnings).map(cutMessage),
    omitted,
  };
}

function cutAnswer(result: Result, { items, bytes }: SizeLimit): Result {
  const omitted = { ...result.omitted };
  const shorten = listShortener(items, omitted);
  const cutItem = (text: string) => cut(text, Math.max(100, bytes / 16));
  const cutCommand = ({ command, exitCode }: ClaimedCommand) => ({ command: cutItem(command), exitCode });

  return {
    ...result,
    summary: cut(result.summary, Math.max(200, bytes / 4)),
    report: result.report && cut(result.report, bytes),
    claimed: {
      ...result.claimed,
      modifiedFiles: shorten('claimed.modifiedFiles', result.claimed.modifiedFiles).map(cutItem),
      commands: shorten('claimed.commands', result.claimed.commands).map(cutCommand),
    },
    examinedFiles: shorten('examinedFiles', result.examinedFiles).map(cutItem),
    findings: shorten('findings', result.findings).map((finding) => ({
      ...finding,
      message: cutItem(finding.message),
      ...(finding.file !== undefined && { file: cutItem(finding.file) }),
    })),
    ...(result.confirmedTests && {
      confirmedTests: shorten('confirmedTests', result.confirmedTests).map(({ test, reason }) => ({
        test: cutItem(test),
        reason: cutItem(reason),
      })),
    }),
    limitations: shorten('limitations', result.limitations).map(cutItem),
    omitted,
  };
}

/** Shortens lists to `most` items, and counts the rest in `omitted`. */
function listShortener(most: number, omitted: Record<string, number>) {
  return <Item>(name: string, list: Item[]): Item[] => {
    if (list.length > most) omitted[name] = list.length - most;
    return list.slice(0, most);
  };
}

function cut(text: string, bytes: number): string {
  return Buffer.byteLength(text) <= bytes ? text : `${firstBytes(text, Math.floor(bytes) - 3)}…`;
}
