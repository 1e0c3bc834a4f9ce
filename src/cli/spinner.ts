import type { AwaitOptions } from '../runs/await.ts';
import { formatDuration } from '../system/clock.ts';
import { oneLine } from '../system/text.ts';
import { hasColour, isTerminal, tell } from './output.ts';
import { describeStage } from './views/runs.ts';

export interface Progress {
  onProgress: AwaitOptions['onProgress'];
  /** Makes room for a message. */
  clear(): void;
}

/** Shows each live run's elapsed time and what it is doing. Off a terminal it shows nothing, unless it `tellsStages`. */
export async function createSpinner({ tellsStages = false } = {}): Promise<Progress> {
  if (!isTerminal(process.stderr)) return { onProgress: tellsStages ? stageTeller() : undefined, clear: () => {} };

  const { default: ora } = await import('ora');
  const spinner = ora({ discardStdin: false, color: hasColour(process.stderr) && 'cyan' });
  const live = new Map<string, { worker: string; doing: string | undefined; text: string }>();

  return {
    onProgress(run, activity) {
      const doing = activity.at(-1)?.text ?? live.get(run.runId)?.doing;
      const elapsed = formatDuration(Math.max(1000, Date.now() - Date.parse(run.startedAt ?? run.createdAt)));
      const isBusy = run.stage === 'working' || run.stage === 'checking';
      live.set(run.runId, {
        worker: run.workerType,
        doing,
        text: `${elapsed} · ${(isBusy && doing) || describeStage(run)}`,
      });
      if (run.finishedAt !== null) live.delete(run.runId);
      if (live.size === 0) return;

      const lines = [...live.values()].map(({ worker, text }) => (live.size > 1 ? `${worker} · ${text}` : text));
      spinner.text = lines.map((line) => oneLine(line, (process.stderr.columns || 80) - 4)).join('\n  ');
      if (!spinner.isSpinning) spinner.start();
    },
    clear: () => void spinner.stop(),
  };
}

/** A line each time that the checks or the worker begin, for a log. */
function stageTeller(): Progress['onProgress'] {
  const told = new Map<string, string | null>();

  return (run) => {
    const isNew = told.get(run.runId) !== run.stage;
    told.set(run.runId, run.stage);
    if (isNew && (run.stage === 'working' || run.stage === 'checking'))
      tell(`  ${run.workerType}: ${describeStage(run)}`);
  };
}
