import type { Result } from '../../evidence/result.ts';
import type { State } from '../../notebook/format.ts';
import { appendEntry } from '../../notebook/notebook.ts';
import { fenced, lastCharacters, oneLine, printable } from '../../system/text.ts';
import { isJsonObject } from '../../system/user-json.ts';
import { accountOf } from '../../tasks/follow-up.ts';
import type { Stop } from './session.ts';

/* What the supervisor writes into the notebook. */

const ERROR_CHARACTERS = 600;

export function logChecks(root: string, label: string, result: Result, objections: string[]): void {
  const { commands, taskType, summary, workerError } = result;
  const firstFailed = commands.find(({ failure }) => failure !== null);

  const checks = commands.flatMap(({ command, failure, outputTail }) => [
    `- Command: \`${oneLine(command, 300)}\``,
    `  - Result: ${failure === null ? 'passed' : `failed: ${failure}`}`,
    `  - Error summary: ${failure === null ? 'none' : lastWords(outputTail) || 'no output'}`,
  ]);
  const unchecked =
    workerError === null ? 'there are none' : `${workerError.code}: ${oneLine(workerError.message, 500)}`;

  const lines = [
    heading(label, result),
    '',
    ...(commands.length > 0 ? checks : [`- Result: no checks ran (${unchecked})`]),
    `- Fix tried: ${taskType === 'validation' ? 'none' : oneLine(summary, 500)}`,
    ...objections.map((objection) => `- Supervisor: ${oneLine(objection, 1000)}`),
    `- Next command: ${firstFailed ? `\`${oneLine(firstFailed.command, 300)}\`` : 'none'}`,
  ];
  appendEntry(root, 'test-log.md', lines.join('\n'));
}

/** The state's `tests_run`, with the checks of this run once. */
export function testRecords({ tests_run }: State, { commands, runId, finishedAt }: Result): unknown[] {
  const own = commands.map(({ command, failure }) => ({
    command,
    result: failure === null ? 'passed' : 'failed',
    summary: `${failure ?? 'passed'} when agentctl ran it (run ${runId})`,
    timestamp: finishedAt,
  }));
  const isOwn = (test: unknown) => isJsonObject(test) && own.some(({ summary }) => summary === test.summary);
  return [...tests_run.filter((test) => !isOwn(test)), ...own];
}

export function blockerEntry(label: string, result: Result, { code, message, next }: Stop): string {
  const evidence = code === 'SAME_FAILURE' ? [fenced(printable(accountOf(result)))] : [];
  return [heading(label, result), message, ...evidence, `To go on: \`${next}\``].join('\n\n');
}

export function noteEntry(result: Result, note: string): string {
  return `${heading('From the user', result)}\n\n${note}`;
}

function heading(label: string, { runId, finishedAt }: Result): string {
  return `## ${label}, run ${runId}, ${finishedAt}`;
}

/** The lines that name an error, or else the end. */
function lastWords(output: string): string {
  const telling = output.split('\n').filter((line) => /error|fail|not ok|assert|expected/i.test(line));
  return oneLine(telling.join(' ') || lastCharacters(output, ERROR_CHARACTERS), ERROR_CHARACTERS);
}
