import { type CliCommand, define, loaderOf, nonNegativeNumber } from '../define.ts';

const load = loaderOf(() => import('../commands/follow-ups.ts'));

export function addRetryCommand(program: CliCommand): void {
  define(program, 'retry <run>', load('retry'))
    .description("Write the contract for a run's next attempt")
    .examples('retry 3f9a --dispatch', 'retry 3f9a --note "Use UTC throughout."')
    .option('--note <text>', 'your words, such as an answer, for this worker and every later one')
    .option('--dispatch', 'start it too')
    .option('--wait', 'start it, and wait for the verdict');
}

export function addContinueCommand(program: CliCommand): void {
  define(program, 'continue <task> <note...>', () => import('../commands/continue.ts'))
    .description('Follow up on a task, and check it again')
    .examples('continue reject-expired-tokens "Also log the reason"', 'continue reject-expired-tokens - < notes.md')
    .option('--worker <name>', 'the agent to use (default: the last one, in its conversation)')
    .option('--model <name>', 'the model for that agent')
    .option('--timeout <seconds>', "the worker's time limit, at most 7200", nonNegativeNumber)
    .option('--reviewer <worker>', 'review each deliverable run, and accept one that passes')
    .option('--lead <worker>', 'the agent that takes over when the attempts are spent')
    .budgetOptions("the task's current cycle")
    .option('--detach', 'go on in the background')
    .byOption();
}
