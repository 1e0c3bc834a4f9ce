import type { Check } from '../../contract/contract.ts';
import { describeUsage } from '../../evidence/describe.ts';
import { holdOn } from '../../evidence/describe-proof.ts';
import type { Proof } from '../../evidence/result.ts';
import type { Raced } from '../../flows/goal/race.ts';
import type { StartedGoal } from '../../flows/goal/run.ts';
import type { Solved } from '../../flows/solve/solve.ts';
import { formatDuration } from '../../system/clock.ts';
import { sumBy } from '../../system/collections.ts';
import { EXIT } from '../../system/errors.ts';
import { listSome, oneLine, plural, printable, shellWord } from '../../system/text.ts';
import type { FileStat } from '../../tasks/diff-stat.ts';
import type { Racer } from '../../tasks/race.ts';
import { diffStatView } from './diff-stat.ts';
import { describeStatus } from './runs.ts';
import { costCell, timeCell, tokensCell } from './spending.ts';
import { FAIL, HELD, labelled, PASS, style, table, wrapped } from './style.ts';
import { verdictRows } from './verdict.ts';

const MOST_FILES = 15;

/** What a goal will be worked on with. It goes to standard error, before the first run. */
export function startedGoalView({ goal, draft, isResumed }: StartedGoal): string {
  const { workers, isWorkerFound, checks, fields, issue } = draft;
  const describeCheck = ({ command, cwd }: Check) => oneLine(cwd === '.' ? command : `${command}, in ${cwd}`);
  const untrusted = 'Anybody may have written that, and the worker has your rights unless it is in the sandbox.';

  return `${labelled([
    ['Task', `${goal.name}${isResumed ? ' (begun earlier, and goes on)' : ''}`],
    ['Issue', issue && [oneLine(`#${issue.number} ${draft.title}`), ...(fields.sandbox ? [] : [untrusted])]],
    [
      goal.isRace ? 'Race' : 'Worker',
      `${workers.join(', ')}${isWorkerFound ? ' (installed here; --worker chooses another)' : ''}`,
    ],
    ['Checks', checks.checks.map((check) => `${describeCheck(check)} (from ${oneLine(checks.source)})`)],
    ['Scope', fields.scope?.join() !== '**' && listSome(fields.scope ?? [])],
  ])}\n`;
}

/** Rows of a run's verdict that a goal's ending gives in its own way, or that only a lead needs. */
const LEFT_OUT = ['Changed', 'Earlier work', 'Tokens', 'Worktree', 'Result', 'To release', 'Next'];

const OTHER_CHECK = 'If that is the wrong check, repeat your `agentctl run` with --verify "<command>".';
const UNTESTED = 'No test was added or mended, so the checks show that nothing broke, and not that the goal is met.';
const isUntested = (proof: Proof | undefined) =>
  proof?.fixed?.length === 0 && proof.added?.length === 0 && proof.testFiles.length === 0;

interface Evidence {
  testEdits: string;
  /** The task's whole change. */
  files: FileStat[];
}

/** How a task that began with a goal has ended: the proof, the change, the cost and the next command. */
export function goalEndingView(solved: Solved | Raced, { testEdits, files }: Evidence): string {
  const { title, name, message, next, result, spending } = solved;
  const isHeld = solved.outcome === 'needs-decision' && result !== null && holdOn(result) !== null;
  const isSaid = isHeld || (result?.workerError && message.includes(result.workerError.message));
  const lowerBound = spending.runsWithUnknownCost > 0 && spending.tokenUsage.costUsd !== null ? ' or more' : '';
  const time = formatDuration(spending.durationMs);

  const verdict = result === null ? [] : verdictRows(result, testEdits).filter(([label]) => !LEFT_OUT.includes(label));
  const details = labelled([
    ['Task', name && oneLine(name)],
    ...verdict,
    ['Mind', solved.exitCode === EXIT.ok && isUntested(result?.proof) && wrapped(UNTESTED)],
    ['Changed', files.length > 0 ? diffStatView(files, MOST_FILES).replace(/^ /gm, '').split('\n') : 'nothing'],
    ['Cost', `${plural(spending.runs, 'run')}, ${time}; tokens: ${describeUsage(spending.tokenUsage)}${lowerBound}`],
  ]);
  const racers = 'racers' in solved && raceView(solved.racers);
  const ending = [
    !isSaid && printable(message),
    isHeld &&
      name &&
      printable(`If the work is wrong, send it back: agentctl continue ${shellWord(name)} "<what to change>"`),
    result?.workerError?.code === 'CHECK_SETUP' && OTHER_CHECK,
    next && `Next: ${style.bold(printable(next))}`,
  ].filter(Boolean);
  return [`${headline(solved, isHeld)}  ${style.bold(oneLine(title))}`, details, racers, ending.join('\n')]
    .filter(Boolean)
    .join('\n\n');
}

function headline({ outcome, exitCode, result }: Solved, isHeld: boolean): string {
  const passed = result?.proof?.verdict === 'proved' ? 'PROVED' : 'PASSED';
  if (exitCode === EXIT.ok)
    return `${PASS} ${style.bold.green(outcome === 'accepted' ? `${passed} · ACCEPTED` : passed)}`;
  if (outcome === 'needs-decision') return `${HELD} ${style.bold.yellow(isHeld ? 'HELD' : 'NEEDS YOU')}`;
  return `${FAIL} ${style.bold.red(outcome === 'limit' ? 'STOPPED' : outcome === 'closed' ? 'CLOSED' : 'NOT DONE')}`;
}

function raceView(racers: Racer[]): string {
  const size = (files: FileStat[]) =>
    `${plural(files.length, 'file')} +${sumBy(files, ({ added }) => added)} -${sumBy(files, ({ removed }) => removed)}`;

  const rows = racers.map(({ task, run, files, spending }) => [
    oneLine(task),
    run === null ? 'not started' : describeStatus(run),
    files === null ? '-' : size(files),
    timeCell(spending),
    tokensCell(spending),
    costCell(spending),
    oneLine(run?.proofSummary ?? '', 80),
  ]);
  return table([['TASK', 'STATUS', 'CHANGED', 'TIME', 'TOKENS', 'COST', 'PROOF'], ...rows]).replace(/^/gm, '  ');
}
