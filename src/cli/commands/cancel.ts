import { cancelRun } from '../../runs/cancel.ts';
import { EXIT, type ExitCode } from '../../system/errors.ts';
import type { CommonInput } from '../define.ts';
import { present, tell } from '../output.ts';
import { runView } from '../views/runs.ts';

interface Input extends CommonInput {
  run: string;
}

export async function run({ run: name, json }: Input): Promise<ExitCode> {
  const summary = await cancelRun(name);
  present(json, summary, runView);

  if (summary.finishedAt === null) {
    tell(
      `The runner has not answered. The request stands; if you end process ${summary.runnerPid}, the run is sealed at once.`,
    );
    return EXIT.stillRunning;
  }
  if (summary.errorCode !== 'CANCELLED') tell('The run had already ended, and is left as it is.');
  return EXIT.ok;
}
