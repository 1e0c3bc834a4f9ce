import { describeTests } from '../evidence/describe.ts';
import type { Result } from '../evidence/result.ts';
import type { SealedResult } from '../runs/sealed.ts';
import { oneLine, shownName } from '../system/text.ts';
import { SEVERITIES } from '../workers/answer/answer.ts';

const HEADINGS = ['result', 'evidence', 'changes', 'risks', 'next'] as const;

/** The lines under each heading. Each is one printable line. */
export type HandoffSections = Record<(typeof HEADINGS)[number], string[]>;

type Line = string | false | null;

const LONGEST_LINE = 1500;
const LONGEST_REPORT = 1200;

export function handoffSections(result: SealedResult, next: string | null): HandoffSections {
  return {
    result: tidy(conclusions(result)),
    evidence: tidy(evidence(result)),
    changes: tidy(changes(result), 'No file changed.'),
    risks: tidy(risks(result), 'None observed or claimed.'),
    next: tidy([next]),
  };
}

/** Every line but a heading starts with a dash, so nothing that a worker wrote can pass for one. */
export function handoffText(sections: HandoffSections): string {
  return HEADINGS.filter((heading) => sections[heading].length > 0)
    .map((heading) => [heading.toUpperCase(), ...sections[heading].map((line) => `- ${line}`)].join('\n'))
    .join('\n\n');
}

function conclusions(result: Result): Line[] {
  const { status, workerError, deliverable, rescued, summary, report } = result;
  const verdict = [status, workerError?.code, rescued && 'rescued', deliverable ? 'deliverable' : 'not deliverable'];
  const isWorkersOwn = result.workerType !== 'none' && summary !== '' && !workerError?.message.includes(summary);

  return [
    `${verdict.filter(Boolean).join(', ')}: ${oneLine(result.title)}`,
    `Run ${result.runId}, ${result.taskType} of ${result.phaseId}/${result.taskId} by ${result.workerType}`,
    workerError && `Reason: ${oneLine(workerError.message, 500)}`,
    isWorkersOwn && `Claimed summary: ${oneLine(summary, 500)}`,
    report && `Claimed report: ${oneLine(report, LONGEST_REPORT)}`,
  ];
}

function evidence({ commands, tests, omitted, resultArtifact, resultHash }: SealedResult): Line[] {
  const failedFirst = commands.toSorted((one, other) => Number(one.failure === null) - Number(other.failure === null));
  const checks = failedFirst.map(
    ({ command, failure }) => `Observed: \`${oneLine(command, 150)}\` ${oneLine(failure ?? 'passed')}`,
  );

  return [
    commands.length === 0 && 'Observed: no check ran',
    ...firstOf(checks, 8, 'checks', omitted.commands),
    tests && `Observed: ${describeTests(tests)}`,
    `Verified: ${resultArtifact} (sha256 ${resultHash})`,
  ];
}

function changes({ modifiedFiles, taskModifiedFiles, omitted }: Result): Line[] {
  const own = modifiedFiles.map((file) => `Changed: ${shownName(file)}`);
  // With a shortened list there is no telling whose the task's other files are.
  const earlier = omitted.modifiedFiles ? [] : taskModifiedFiles.filter((file) => !modifiedFiles.includes(file));

  return [
    ...firstOf(own, 20, 'files', omitted.modifiedFiles),
    ...firstOf(
      earlier.map((file) => `Changed earlier in the task: ${shownName(file)}`),
      10,
      'earlier files',
      omitted.taskModifiedFiles,
    ),
  ];
}

function risks(result: Result): Line[] {
  const gravity = ({ severity }: Result['findings'][number]) => SEVERITIES.indexOf(severity);
  const lists = {
    violations: result.violations.map(({ path, rule }) => `Violation: ${shownName(path)} (${rule})`),
    allowances: result.allowances.map(
      ({ path, reason }) => `Allowed violation: ${oneLine(`${shownName(path)}: ${reason}`, 300)}`,
    ),
    discrepancies: result.discrepancies.map(({ message }) => `False claim: ${oneLine(message, 300)}`),
    warnings: result.warnings.map(({ code, message }) => `Warning ${code}: ${oneLine(message, 300)}`),
    findings: result.findings.toSorted((one, other) => gravity(one) - gravity(other)).map(describeFinding),
    limitations: result.limitations.map((limitation) => `Claimed limitation: ${oneLine(limitation, 300)}`),
  };

  return [
    result.outputTruncated && "The worker's answer was cut to fit the result.",
    ...Object.entries(lists).flatMap(([name, lines]) => firstOf(lines, 5, name, result.omitted[name])),
  ];
}

function describeFinding({ severity, message, file, line }: Result['findings'][number]): string {
  const place = [file, line].filter((part) => part !== undefined).join(':');
  return `Claimed finding (${severity}): ${place && `${oneLine(place)} `}${oneLine(message, 300)}`;
}

function firstOf(lines: string[], most: number, nouns: string, omitted = 0): Line[] {
  const rest = Math.max(0, lines.length - most) + omitted;
  return [...lines.slice(0, most), rest > 0 && `More ${nouns}: ${rest}`];
}

function tidy(lines: Line[], ifEmpty?: string): string[] {
  const present = lines.flatMap((line) => (line ? oneLine(line, LONGEST_LINE) : []));
  return present.length === 0 && ifEmpty !== undefined ? [ifEmpty] : present;
}
