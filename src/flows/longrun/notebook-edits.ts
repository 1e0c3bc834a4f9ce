import type { Result } from '../../evidence/result.ts';
import { itemText, type NotebookState, phaseStatusOf } from '../../notebook/format.ts';
import { appendEntry, updateState } from '../../notebook/notebook.ts';
import type { SealedResult } from '../../runs/sealed.ts';
import { isJsonObject } from '../../system/files.ts';
import { fenced, lastCharacters, listSome, oneLine, printable } from '../../system/text.ts';
import { summarizeFailure } from '../../tasks/follow-up.ts';
import { type Claims, type ClaimVerdict, isPhaseRefuted } from './claims.ts';
import { iterationCount } from './contracts.ts';
import { notebookRootOf } from './folders.ts';
import type { Iteration, LongrunRecord, LongrunStop } from './record.ts';

/* What the supervisor writes into the notebook: its corrections to the state, and its entries in the text pages. */

const ERROR_CHARACTERS = 600;

/** What the supervisor has concluded about one run. */
export interface Assessment {
  result: SealedResult;
  claims: Claims;
  /** Whether the worker's `done` holds. Null if it did not claim that. */
  verdict: ClaimVerdict | null;
  stop: LongrunStop | null;
}

export function writeInNotebook(assessment: Assessment, { counts }: Iteration, session: LongrunRecord): void {
  const { result, claims, stop } = assessment;
  const { note } = session;
  const root = notebookRootOf(session);
  const label = counts ? `Iteration ${iterationCount(session) + 1}` : 'Verification';

  logChecks(root, label, result, objectionsOf(assessment));
  updateState(root, stateCorrections(assessment));
  if (stop?.outcome === 'blocked') appendEntry(root, 'blockers.md', blockerEntry(label, result, stop));
  if (note !== null && counts && !claims.hasMissedNote)
    appendEntry(root, 'decisions.md', `${heading('From the user', result)}\n\n${note}`);
}

/** Where the supervisor disagrees with the worker. They go into the test log and the next worker's contract. */
export function objectionsOf({ claims, verdict }: Assessment): string[] {
  const { flaws, whyUnverified, dropped } = claims;
  return [
    ...flaws.map((flaw) => `STATE_INVALID: ${flaw} The last good copy has been put back.`),
    verdict?.claim === 'refuted' && `"done" does not hold, because ${verdict.why}`,
    isPhaseRefuted(claims) && `The newly completed phase does not hold, because ${whyUnverified}`,
    dropped.length > 0 && `No criterion may be removed or reworded. These are back: ${listSome(dropped.map(itemText))}`,
  ].filter((objection) => objection !== false);
}

function stateCorrections(assessment: Assessment): Partial<NotebookState> {
  const { result, claims } = assessment;
  const { before, state, saysDone, saysPhaseCompleted, whyUnverified } = claims;
  const isVerified = whyUnverified === null && result.commands.length > 0;

  return {
    done_criteria: state.done_criteria,
    last_verified_at: isVerified ? result.finishedAt : before.last_verified_at,
    ...((saysDone || saysPhaseCompleted) && { tests_run: testRecords(state, result) }),
    ...(isPhaseRefuted(claims) && { completed_phases: before.completed_phases, current_phase: before.current_phase }),
    ...statusAfter(assessment),
  };
}

function statusAfter({ claims, verdict, stop }: Assessment): Partial<NotebookState> {
  const { blockers } = claims.state;
  const saysBlocked = phaseStatusOf(claims.state) === 'blocked';

  if (stop?.outcome === 'done') return { phase_status: 'done', blockers: [] };
  if (stop?.outcome === 'blocked') {
    const isRecorded = saysBlocked && blockers.length > 0;
    return { phase_status: 'blocked', blockers: isRecorded ? blockers : [...blockers, stop.message] };
  }
  if (saysBlocked && claims.hasMissedNote) return { phase_status: 'implementing', blockers: [] };
  if (verdict?.claim === 'pending') return { phase_status: 'verifying' };
  return verdict !== null || isPhaseRefuted(claims) ? { phase_status: 'debugging' } : {};
}

export function logChecks(root: string, label: string, result: Result, objections: string[]): void {
  const { commands, taskType, summary, workerError } = result;
  const firstFailed = commands.find(({ failure }) => failure !== null);

  const checks = commands.flatMap(({ command, failure, outputTail }) => [
    `- Command: \`${oneLine(command, 300)}\``,
    `  - Result: ${failure === null ? 'passed' : `failed: ${failure}`}`,
    `  - Error summary: ${failure === null ? 'none' : errorSummary(outputTail) || 'no output'}`,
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

/** The state's `tests_run` with this run's checks added. Repeating it after a kill adds nothing. */
function testRecords({ tests_run }: NotebookState, { commands, runId, finishedAt }: Result): unknown[] {
  const own = commands.map(({ command, failure }) => ({
    command,
    result: failure === null ? 'passed' : 'failed',
    summary: `${failure ?? 'passed'} when agentctl ran it (run ${runId})`,
    timestamp: finishedAt,
  }));
  const isOwn = (test: unknown) => isJsonObject(test) && own.some(({ summary }) => summary === test.summary);
  return [...tests_run.filter((test) => !isOwn(test)), ...own];
}

function blockerEntry(label: string, result: Result, { code, message, next }: LongrunStop): string {
  const evidence = code === 'SAME_FAILURE' ? [fenced(printable(summarizeFailure(result)))] : [];
  return [heading(label, result), message, ...evidence, `To go on: \`${next}\``].join('\n\n');
}

function heading(label: string, { runId, finishedAt }: Result): string {
  return `## ${label}, run ${runId}, ${finishedAt}`;
}

/** The lines of `output` that name an error, or else its end. */
function errorSummary(output: string): string {
  const errorLines = output.split('\n').filter((line) => /error|fail|not ok|assert|expected/i.test(line));
  return oneLine(errorLines.join(' ') || lastCharacters(output, ERROR_CHARACTERS), ERROR_CHARACTERS);
}
