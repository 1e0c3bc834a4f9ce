import { firstBytes, lastCharacters } from '../system/text.ts';
import type { Result } from './result.ts';

const LARGEST_RESULT_BYTES = 65_536;
const LARGEST_REPORT_BYTES = 32 * 1024;

interface Room {
  items: number;
  bytes: number;
}

/** Tried in turn. The last of each is small enough to fit whatever the input. */
const OBSERVATION_ROOMS: Room[] = [
  { items: 500, bytes: 4000 },
  { items: 100, bytes: 2000 },
  { items: 25, bytes: 600 },
  { items: 5, bytes: 200 },
];
const ANSWER_ROOMS: Room[] = [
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
 * Makes a result fit its size limit. agentctl's own lists give way first, which blocks nothing. Only then is the
 * answer cut, and since that changes the verdict, `build` is asked for the result either way.
 */
export function fitResult(build: (outputTruncated: boolean) => Result): Result {
  const whole = build(false);
  if (Buffer.byteLength(whole.report ?? '') <= LARGEST_REPORT_BYTES) {
    const fitting = fitObservations(whole);
    if (fitting !== undefined) return fitting;
  }

  const truncated = build(true);
  for (const room of ANSWER_ROOMS) {
    const fitting = fitObservations(cutAnswer(truncated, room));
    if (fitting !== undefined) return fitting;
  }
  return shortenObservations(cutAnswer(truncated, { items: 0, bytes: 200 }), { items: 0, bytes: 200 });
}

function fitObservations(result: Result): Result | undefined {
  for (const room of OBSERVATION_ROOMS) {
    const shortened = shortenObservations(result, room);
    if (Buffer.byteLength(serializeResult(shortened)) <= LARGEST_RESULT_BYTES) return shortened;
  }
  return undefined;
}

function shortenObservations(result: Result, { items, bytes }: Room): Result {
  const omitted = { ...result.omitted };
  const some = listShortener(items, omitted);
  const shortened = <Item extends { message: string }>(item: Item) => ({ ...item, message: cut(item.message, bytes) });

  const { head, status } = result.baseline;
  // Where not all checks fit, those that failed come first.
  const someChecks = (name: string, checks: Result['commands']) => {
    const kept = new Set(
      some(
        name,
        checks.toSorted((one, other) => Number(one.failure === null) - Number(other.failure === null)),
      ),
    );
    return checks
      .filter((check) => kept.has(check))
      .map((check) => ({
        ...check,
        command: cut(check.command, bytes),
        outputTail: lastCharacters(check.outputTail, bytes),
      }));
  };

  return {
    ...result,
    title: cut(result.title, 400),
    sessionId: result.sessionId && cut(result.sessionId, 1000),
    workerError: result.workerError && {
      ...result.workerError,
      message: cut(result.workerError.message, Math.max(bytes, 2000)),
    },
    baseline: { head, status: status && some('baseline.status', status.split('\n')).join('\n') },
    modifiedFiles: some('modifiedFiles', result.modifiedFiles),
    taskModifiedFiles: some('taskModifiedFiles', result.taskModifiedFiles),
    checkModifiedFiles: some('checkModifiedFiles', result.checkModifiedFiles),
    violations: some('violations', result.violations),
    allowances: some('allowances', result.allowances).map((item) => ({ ...item, reason: cut(item.reason, bytes) })),
    commands: someChecks('commands', result.commands),
    red: result.red && {
      ...result.red,
      commands: someChecks('red.commands', result.red.commands),
      control: someChecks('red.control', result.red.control),
    },
    discrepancies: some('discrepancies', result.discrepancies).map(shortened),
    warnings: some('warnings', result.warnings).map(shortened),
    omitted,
  };
}

function cutAnswer(result: Result, { items, bytes }: Room): Result {
  const omitted = { ...result.omitted };
  const some = listShortener(items, omitted);
  const brief = (text: string) => cut(text, Math.max(100, bytes / 16));

  return {
    ...result,
    summary: cut(result.summary, Math.max(200, bytes / 4)),
    report: result.report && cut(result.report, bytes),
    claimed: {
      ...result.claimed,
      modifiedFiles: some('claimed.modifiedFiles', result.claimed.modifiedFiles).map(brief),
      commands: some('claimed.commands', result.claimed.commands).map(({ command, exitCode }) => ({
        command: brief(command),
        exitCode,
      })),
    },
    examinedFiles: some('examinedFiles', result.examinedFiles).map(brief),
    findings: some('findings', result.findings).map((finding) => ({
      ...finding,
      message: brief(finding.message),
      ...(finding.file !== undefined && { file: brief(finding.file) }),
    })),
    limitations: some('limitations', result.limitations).map(brief),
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
