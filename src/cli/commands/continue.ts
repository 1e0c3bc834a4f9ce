import { type ContinueOptions, continueInBackground, continueTask } from '../../flows/solve/continue.ts';
import { EXIT, type ExitCode } from '../../system/errors.ts';
import { shellWord } from '../../system/text.ts';
import { type CommonInput, type OverrideInput, overridesFrom } from '../define.ts';
import { present, tell } from '../output.ts';
import { readStandardInput } from '../standard-input.ts';
import { observeFlow } from '../waiting.ts';
import { presentSolved } from './solve.ts';

interface Input extends CommonInput, OverrideInput, Omit<ContinueOptions, 'overrides'> {
  task: string;
  note: string[];
  detach?: boolean;
}

export async function run(input: Input): Promise<ExitCode> {
  const { task, reviewer, lead, maxCost, maxTokens, by, json } = input;
  const words = input.note.join(' ');
  const note = words === '-' ? await readStandardInput() : words;
  const options = { overrides: overridesFrom(input), reviewer, lead, maxCost, maxTokens, by };

  if (!input.detach)
    return presentSolved(
      await observeFlow((observer) => continueTask(process.cwd(), task, note, options, observer), {
        tellsStages: true,
      }),
      json,
    );

  const started = await continueInBackground(process.cwd(), task, note, options);
  present(json, started, () => started.runId);
  if (!json) tell(`It goes on in the background. Follow it with: agentctl watch ${shellWord(started.task)}`);
  return EXIT.ok;
}
