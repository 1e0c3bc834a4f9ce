import { exitCodeOf } from '../evidence/status.ts';
import type { Activity } from '../runs/activity.ts';
import { type Awaited, awaitRun } from '../runs/await.ts';
import type { RunSummary } from '../runs/status.ts';
import { formatDuration } from '../system/clock.ts';
import { EXIT, type ExitCode } from '../system/errors.ts';
import { oneLine } from '../system/text.ts';
import { hasColour, isTerminal, present, tell } from './output.ts';
import { describeStage, runView } from './views/runs.ts';
import { verdictView } from './views/verdict.ts';

/** Ctrl-C ends a wait, never the run. */
export async function untilInterrupted<Value>(wait: (signal: AbortSignal) => Promise<Value>): Promise<Value> {
  const interruption = new AbortController();
  const interrupt = () => interruption.abort();

  process.once('SIGINT', interrupt);
  try {
    return await wait(interruption.signal);
  } finally {
    process.off('SIGINT', interrupt);
  }
}

/** Waits for a run, with a spinner if a person is looking. */
export async function awaitInView(
  name: string,
  options: { waitSeconds?: number | undefined; signal: AbortSignal },
): Promise<Awaited> {
  if (!isTerminal(process.stderr)) return awaitRun(name, options);

  const { default: ora } = await import('ora');
  const spinner = ora({ discardStdin: false, color: hasColour(process.stderr) && 'cyan' });
  let doing: string | undefined;

  const onProgress = (run: RunSummary, activity: Activity[]) => {
    doing = activity.at(-1)?.text ?? doing;
    const elapsed = formatDuration(Math.max(1000, Date.now() - Date.parse(run.startedAt ?? run.createdAt)));
    const isBusy = run.stage === 'working' || run.stage === 'checking';

    spinner.text = oneLine(
      `${elapsed} · ${(isBusy && doing) || describeStage(run)}`,
      (process.stderr.columns || 80) - 4,
    );
    if (!spinner.isSpinning && run.finishedAt === null) spinner.start();
  };

  try {
    return await awaitRun(name, { ...options, onProgress });
  } finally {
    spinner.stop();
  }
}

export function presentAwaited(awaited: Awaited, json: boolean | undefined): ExitCode {
  if (awaited.finished) {
    present(json, awaited.result, verdictView);
    return exitCodeOf(awaited.result);
  }

  present(json, awaited.run, runView);
  tell(`The run goes on. Wait again with: agentctl await ${awaited.run.runId}`);
  return EXIT.stillRunning;
}
