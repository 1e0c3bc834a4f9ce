import { fullTaskName } from '../attempts/history.ts';
import { holdOn, mayBeDoneAlready } from '../evidence/describe-proof.ts';
import { findingsToFix } from '../evidence/describe-review.ts';
import type { Result } from '../evidence/result.ts';
import { exitCodeOf } from '../evidence/status.ts';
import type { AwaitedTask } from '../flows/runtime/await-named.ts';
import type { Detached } from '../flows/runtime/detach.ts';
import type { FlowObserver } from '../flows/runtime/driver.ts';
import type { TaskName } from '../ledger/tasks.ts';
import { type Awaited, type AwaitOptions, awaitRun } from '../runs/await.ts';
import { EXIT, type ExitCode } from '../system/errors.ts';
import { printable } from '../system/text.ts';
import { present, tell } from './output.ts';
import { untilInterrupted } from './signals.ts';
import { createSpinner } from './spinner.ts';
import { describeStatus, runView } from './views/runs.ts';
import { labelled } from './views/style.ts';
import { verdictView } from './views/verdict.ts';

type DetachedFlow = Detached & { commands: Record<string, string> };

/** Waits for a run, with a spinner if a person is looking. */
export function awaitWithSpinner(name: string, options: Omit<AwaitOptions, 'onProgress'>): Promise<Awaited> {
  return withSpinner((onProgress) => awaitRun(name, { ...options, onProgress }));
}

export async function withSpinner<Value>(wait: (onProgress: AwaitOptions['onProgress']) => Promise<Value>) {
  const { onProgress, clear } = await createSpinner();
  try {
    return await wait(onProgress);
  } finally {
    clear();
  }
}

/** Waits for a run that a command has just started, and shows how it ended. */
export async function awaitAndPresent(runId: string, json: boolean | undefined): Promise<ExitCode> {
  return presentAwaited(await untilInterrupted((signal) => awaitWithSpinner(runId, { signal })), json);
}

/** Runs a flow with its progress messages on standard error, and a spinner in between. */
export async function observeFlow<Value>(
  flow: (observer: FlowObserver) => Promise<Value>,
  { signals, tellsStages }: { signals?: NodeJS.Signals[]; tellsStages?: boolean } = {},
): Promise<Value> {
  const { onProgress, clear } = await createSpinner({ tellsStages });
  const onMessage = (message: string) => {
    clear();
    tell(message);
  };

  const observer: FlowObserver = {
    onProgress,
    onMessage,
    onWarning: ({ code, message }) => onMessage(`warning ${code}: ${message}`),
    onResult: (result) => {
      const remarks = {
        held: holdOn(result) !== null,
        mayBeDoneAlready: mayBeDoneAlready(result),
        findingsToFix: findingsToFix(result).length,
      };
      const status = describeStatus({ ...result, ...remarks, errorCode: result.workerError?.code ?? null });
      onMessage(tellsStages ? `  ${result.workerType}: ${status}` : `  ${status}`);
    },
  };
  try {
    return await untilInterrupted((signal) => flow({ ...observer, signal }), signals);
  } finally {
    clear();
  }
}

/** `task` is given if that was waited for, and not one run of it. */
export async function presentAwaited(
  awaited: AwaitedTask,
  json: boolean | undefined,
  task?: TaskName,
): Promise<ExitCode> {
  if (awaited.finished) {
    const testEdits = json ? '' : await testEditsOf(awaited.result);
    present(json, awaited.result, (result) => verdictView(result, testEdits));
    const { shortfall } = awaited;
    if (shortfall !== undefined) tell(`That run succeeded, but the task is not done. ${shortfall.message}`);
    if (shortfall?.next) tell(`Next: ${shortfall.next}`);
    return shortfall?.exitCode ?? exitCodeOf(awaited.result);
  }

  present(json, awaited.run, runView);
  const [kind, name] = task === undefined ? ['run', awaited.run.runId] : ['task', fullTaskName(task)];
  tell(`The ${kind} goes on. Wait again with: agentctl await ${name}`);
  return EXIT.stillRunning;
}

/** The code that makes a diff is loaded only for held work. */
export async function testEditsOf(result: Result): Promise<string> {
  return holdOn(result) === null ? '' : (await import('../tasks/test-edits.ts')).readTestEdits(result);
}

/** `role` names the background process, and `commands` are the ways to follow it. */
export function presentDetached(json: boolean | undefined, role: string, detached: DetachedFlow): void {
  const fields = { pid: String(detached.pid), log: detached.log, ...detached.commands };
  const rows = labelled(Object.entries(fields).map(([label, text]) => [label, printable(text)]));
  present(json, detached, () => `The ${role} is running in the background.\n${rows}`);
}
