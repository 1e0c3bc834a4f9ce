import type { GoalRequest } from '../../flows/goal/draft.ts';
import type { Goal } from '../../flows/goal/open.ts';
import { detachGoal, findGoal, runGoal, startGoal } from '../../flows/goal/run.ts';
import { EXIT, type ExitCode, usageError } from '../../system/errors.ts';
import { shellWord } from '../../system/text.ts';
import type { CommonInput } from '../define.ts';
import { tell, warn } from '../output.ts';
import { readPipedInput, readStandardInput } from '../standard-input.ts';
import { startedGoalView } from '../views/goal.ts';
import { observeFlow, presentDetached } from '../waiting.ts';
import { presentSolved } from './solve.ts';

interface Input extends CommonInput, Omit<GoalRequest, 'goal' | 'timeoutSeconds'> {
  goal: string[];
  timeout?: number;
  resume?: string;
  detach?: boolean;
}

export async function run(input: Input): Promise<ExitCode> {
  const goal = input.resume === undefined ? await start(input) : await resume(input.resume, input);
  if (!input.detach)
    return presentSolved(await observeFlow((observer) => runGoal(goal, observer), { tellsStages: true }), input.json);

  const detached = await detachGoal(goal, { onWarning: (warning) => warn([warning]) });
  const name = shellWord(goal.name);
  const commands = { wait: `agentctl await ${name}`, cancel: `agentctl cancel ${name}` };
  presentDetached(input.json, `task ${goal.name}`, { ...detached, commands });
  return EXIT.ok;
}

async function start(input: Input): Promise<Goal> {
  const request = { ...input, goal: await goalIn(input), timeoutSeconds: input.timeout };
  const started = await startGoal(process.cwd(), request);
  tell(startedGoalView(started));
  return started.goal;
}

function resume(name: string, input: Input): Promise<Goal> {
  if (input.goal.length === 0) return findGoal(process.cwd(), name, input);
  const hint = `To add to a task: agentctl continue ${shellWord(name)} "<note>"`;
  throw usageError('USAGE', '--resume goes on with a goal that has begun, and takes no new one.', hint);
}

async function goalIn({ goal: words, issue, scope, changesTests, knownFailures }: Input): Promise<string> {
  const goal = words.join(' ');
  if (goal === '-') return readStandardInput();
  if (words.length > 0 || issue !== undefined) return goal;

  const [swallowed] = [scope, changesTests, knownFailures].flatMap(
    (list) =>
      list
        ?.slice(1)
        .at(-1)
        ?.match(/.*\s.*/) ?? [],
  );
  if (swallowed === undefined) return readPipedInput();
  const hint = 'Put the goal before the flags, or give it as - to read it from standard input.';
  throw usageError('USAGE', `There is no goal: "${swallowed}" was read as one more value of the flag before it.`, hint);
}
