import { checkAtRoot, discoverChecks } from '../../checks/discover.ts';
import type { Config } from '../../config/config.ts';
import { refuseFlawedChecks } from '../../contract/command-flaws.ts';
import { slugify } from '../../contract/draft.ts';
import { noteEventsOf } from '../../ledger/notes.ts';
import { lastSequence } from '../../ledger/runs.ts';
import { requireUsablePages } from '../../notebook/notebook.ts';
import { projectOf } from '../../project/identity.ts';
import { addTaskNote } from '../../runs/notes/notes.ts';
import { timestamp } from '../../system/clock.ts';
import { unique } from '../../system/collections.ts';
import { refusal, usageError, type Warning, warningsFrom } from '../../system/errors.ts';
import { currentUser } from '../../system/home.ts';
import { newId } from '../../system/id.ts';
import { listSome } from '../../system/text.ts';
import { argsForSandbox } from '../../workers/command-line.ts';
import { whyWorkerCannotStart } from '../../workers/installed.ts';
import { budgetWarnings } from '../runtime/budget.ts';
import { endTaskIfOpen } from '../runtime/cycles.ts';
import { ALREADY_FULFILLED } from '../runtime/decisions.ts';
import { type FlowObserver, reportWarnings } from '../runtime/driver.ts';
import { hasChannel } from '../runtime/notification.ts';
import { agentNamed, requireInstalled, workerNamed } from '../runtime/workers.ts';
import { chooseWorktree } from './choose-worktree.ts';
import { notebookRootIn } from './folders.ts';
import { backUpPages } from './good-copy.ts';
import { DEFAULT_GUARDS, guardsFrom } from './limits.ts';
import { prepareNotebook, takeOverNotebook } from './prepare-notebook.ts';
import { type LongrunRecord, type LongrunWorkers, loadSession, saveSession } from './record.ts';
import { closeReplacedTask, type LongrunOptions, planStart, type StartPlan } from './start-options.ts';
import { forgetStopRequest } from './supervisor-control.ts';

const NO_CHANNEL =
  'No notification channel is set, so nobody will hear when this stops. Set SCT_SENDKEY, or `notify` in agentctl.config.json.';

/**
 * Works out what a supervisor is to do, and stores that. Every refusal comes before any file changes. If the returned
 * session has an ending, there is nothing to do.
 */
export async function prepareSession(root: string, options: LongrunOptions, config: Config, observer: FlowObserver) {
  const start = await planStart(root, options);
  if (start.kind === 'finished') return start.session;

  const stored = loadSession(root);
  const place = chooseWorktree(root, options.worktree, start.earlier, config);
  const earlier = start.earlier && movedIfNeeded(start.earlier, place.worktree);
  if (options.alreadyDone) requireFulfilled(earlier, options);
  // A broken page cannot be restored, since there is no good copy yet.
  if (start.kind === 'keep' && earlier === undefined) requireUsablePages(notebookRootIn(root, stored));

  const session: LongrunRecord = {
    ...(earlier ?? newSession(root, start)),
    worktree: place.worktree || undefined,
    crew: workersFrom(options, earlier?.crew, config),
    ...checksFrom(root, options, earlier),
    stretch: periodFrom(options, earlier),
  };
  session.excused = excusesFrom(options, session);
  const warnings = [...place.warnings, ...warningsAbout(session, options, config)];

  // An earlier release kept an unread note only in the session, and a move to or from a worktree makes a new task.
  if (session.note !== null && noteEventsOf(session.task).length === 0) keepNote(session, session.note);
  const note = options.note?.trim();
  if (note) takeNote(session, note);
  if (options.alreadyDone)
    endTaskIfOpen(session.task, { kind: 'accepted', by: currentUser(), note: 'It was done already.' });
  if (session.task.taskId !== stored?.task.taskId) {
    warnings.push(...(await closeReplacedTask(stored)));
    takeOverNotebook(session, start, stored, observer);
  }
  prepareNotebook(session, start, observer);
  // A run that has not been assessed yet is still to be compared with the notebook that it began with.
  if (start.kind === 'replace' || earlier === undefined) backUpPages(session);
  forgetStopRequest(root);
  saveSession(session);

  reportWarnings(observer, warnings);
  return session;
}

function requireFulfilled(earlier: LongrunRecord | undefined, { note }: LongrunOptions): void {
  if (note?.trim())
    throw usageError(
      'USAGE',
      '--already-done starts no worker, so none would read the note.',
      'Leave one of them out.',
    );
  if (earlier?.hasPendingClaim && earlier.iterations.at(-1)?.stop?.code === ALREADY_FULFILLED) return;

  const message = 'This long run has not stopped because its objective needed no change.';
  throw refusal('WRONG_STATE', message, 'Leave out --already-done. `agentctl longrun status` says where it stands.');
}

/** A long run whose first worker has not begun can move in or out of a worktree. It is a new task there. */
function movedIfNeeded(earlier: LongrunRecord, worktree: boolean): LongrunRecord {
  if (worktree === (earlier.worktree === true)) return earlier;

  const { root, note, excused, stretch } = earlier;
  const afresh = { ...newSession(root, earlier), failingAtStart: null, stretch: { ...stretch, afterIteration: 0 } };
  return { ...earlier, ...afresh, note, excused };
}

function newSession(root: string, { objective }: Pick<StartPlan, 'objective'>) {
  const taskId = `${slugify(objective.slice(0, 200))}-${newId().slice(0, 4)}`;
  return {
    root,
    objective,
    task: { projectKey: projectOf(root).key, phaseId: 'longrun', taskId },
    startedAt: timestamp(),
    excused: [],
    iterations: [],
    hasPendingClaim: false,
    note: null,
    feedback: [],
  };
}

/** The note is added to one that no worker has read yet. The same command, repeated after a kill, adds nothing. */
function takeNote(session: LongrunRecord, note: string): void {
  const unread = session.note;
  session.note = unread === null || unread === note ? note : `${unread}\n\n${note}`;
  session.hasPendingClaim = false;
  keepNote(session, note);
}

function keepNote({ root, task }: LongrunRecord, text: string): void {
  addTaskNote(task, { kind: 'note', text, by: currentUser() }, projectOf(root).root);
}

function workersFrom(options: LongrunOptions, earlier: LongrunWorkers | undefined, config: Config): LongrunWorkers {
  const agent = (name: string | null) =>
    agentNamed(config, name, 'The worker none can neither work nor review.', 'Name an agent.');

  const worker = agent(options.worker ?? earlier?.worker ?? null);
  const kept = earlier?.worker === worker.name ? earlier : undefined;
  const reviewer = options.reviewer ?? earlier?.reviewer ?? null;
  // Every agent already runs without asking. For codex, the flag also meant this sandbox.
  const implied = options.fullAuto && worker.kind === 'codex' ? 'workspace-write' : undefined;

  return {
    worker: worker.name,
    model: options.model ?? kept?.model ?? null,
    reviewer: reviewer && agent(reviewer).name,
    sandbox: options.sandbox ?? implied ?? kept?.sandbox ?? null,
  };
}

/** Discovery reads files that workers edit, so what it has found is kept for the whole objective. */
function checksFrom(root: string, { verify = [] }: LongrunOptions, earlier: LongrunRecord | undefined) {
  const commands = unique(verify.map((command) => command.trim()));
  if (commands.includes('')) throw usageError('USAGE', 'A check is empty.', 'Give --verify a command.');

  const isSame = commands.join('\0') === earlier?.checks.map(({ command }) => command).join('\0');
  if (earlier !== undefined && (commands.length === 0 || isSame))
    return { checks: earlier.checks, checkSource: earlier.checkSource, failingAtStart: earlier.failingAtStart };

  refuseFlawedChecks(commands);
  const { checks, source } =
    commands.length > 0 ? { checks: commands.map(checkAtRoot), source: '--verify' } : discoverChecks(root);
  return { checks, checkSource: source, failingAtStart: earlier?.failingAtStart ?? null };
}

function excusesFrom({ excuse = [] }: LongrunOptions, { checks, excused }: LongrunRecord): string[] {
  const commands = checks.map(({ command }) => command);
  const asked = excuse.map((command) => command.trim());
  const unknown = asked.find((command) => !commands.includes(command));
  if (unknown === undefined) return unique([...excused, ...asked]).filter((one) => commands.includes(one));

  const hint = commands.length > 0 ? `They are: ${listSome(commands)}.` : 'There are none: leave it out.';
  throw usageError('USAGE', `--excuse names "${unknown}", which is not one of the checks.`, hint);
}

function periodFrom(options: LongrunOptions, earlier: LongrunRecord | undefined): LongrunRecord['stretch'] {
  if (earlier?.stretch.ending === null)
    return { ...earlier.stretch, guards: guardsFrom(options, earlier.stretch.guards) };

  return {
    guards: guardsFrom(options, DEFAULT_GUARDS),
    afterIteration: earlier?.iterations.length ?? 0,
    afterSequence: lastSequence(),
    elapsedMs: 0,
    pid: null,
    ending: null,
  };
}

function warningsAbout({ crew, checks, root }: LongrunRecord, options: LongrunOptions, config: Config): Warning[] {
  const worker = workerNamed(config, crew.worker);
  const reviewers = crew.reviewer === null ? [] : [workerNamed(config, crew.reviewer)];

  for (const reviewer of reviewers) requireInstalled(config, reviewer, root);

  const missing = whyWorkerCannotStart(worker, root);
  return [
    ...(crew.sandbox === null ? [] : argsForSandbox(worker, crew.sandbox).warnings),
    ...budgetWarnings(config, [worker, ...reviewers], options),
    ...warningsFrom({
      WORKER_NOT_FOUND: missing && `${missing.message} ${missing.hint ?? ''}`.trim(),
      NO_CHECKS:
        checks.length === 0 &&
        'No checks were given or found. Unless the project gains some, `done` will be unverified. Add --verify "<command>".',
      NO_CHANNEL: !hasChannel(config) && NO_CHANNEL,
    }),
  ];
}
