import { type CliCommand, define, loaderOf } from '../define.ts';

const load = loaderOf(() => import('../commands/follow-ups.ts'));

export function addRetryCommand(program: CliCommand): void {
  define(program, 'retry <run>', load('retry'))
    .description("Write the contract for a run's next attempt")
    .examples('retry 3f9a --dispatch', 'retry 3f9a --note "Use UTC throughout."')
    .option('--note <text>', "your words for the worker: an answer, or a review's findings")
    .option('--dispatch', 'start it too')
    .option('--wait', 'start it, and wait for the verdict');
}
