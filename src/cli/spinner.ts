import type { AwaitOptions } from '../runs/await.ts';
import { formatDuration } from '../system/clock.ts';
import { oneLine } from '../system/text.ts';
import { hasColour, isTerminal } from './output.ts';
import { describeStage } from './views/runs.ts';

export interface Spinner {
  onProgress: AwaitOptions['onProgress'];
  clear(): void;
}

/** Shows a live run's elapsed time and what it is doing. Off a terminal it shows nothing. */
export async function createSpinner(): Promise<Spinner> {
  if (!isTerminal(process.stderr)) return { onProgress: undefined, clear: () => {} };

  const { default: ora } = await import('ora');
  const spinner = ora({ discardStdin: false, color: hasColour(process.stderr) && 'cyan' });
  let doing: string | undefined;

  return {
    onProgress(run, activity) {
      doing = activity.at(-1)?.text ?? doing;
      const elapsed = formatDuration(Math.max(1000, Date.now() - Date.parse(run.startedAt ?? run.createdAt)));
      const isBusy = run.stage === 'working' || run.stage === 'checking';

      spinner.text = oneLine(
        `${elapsed} · ${(isBusy && doing) || describeStage(run)}`,
        (process.stderr.columns || 80) - 4,
      );
      if (!spinner.isSpinning && run.finishedAt === null) spinner.start();
    },
    clear() {
      spinner.stop();
      doing = undefined;
    },
  };
}
