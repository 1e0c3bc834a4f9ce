import { type CliCommand, define, loaderOf } from '../define.ts';

const load = loaderOf(() => import('../commands/phase.ts'));

export function addPhaseCommands(program: CliCommand): void {
  const phase = program
    .command('phase')
    .description('Plan, approve and run the steps of a phase')
    .examples('phase plan 0-login --from plan.md');

  define(phase, 'plan <name> [goal]', load('plan'))
    .description('Have a read-only architect draft the steps, outside phases/')
    .examples('phase plan 0-login --from plan.md', 'phase plan 0-login "Split step 1 in two"')
    .option('--from <file>', 'a plan in Markdown to draft the steps from')
    .option('--worker <name>', 'the worker that plans');

  define(phase, 'lint [name]', load('lint'))
    .description('Check that the steps of drafts and plans say all that a worker needs')
    .examples('phase lint', 'phase lint 0-login --strict')
    .option('--strict', 'fail on warnings too');

  define(phase, 'approve <name>', load('approve'))
    .description('Write a draft into phases/. Starts nothing')
    .examples('phase approve 0-login');

  define(phase, 'run <name>', load('run'))
    .description("Run a plan's pending steps, each checked and then committed")
    .examples('phase run 0-login --worker codex', 'phase run 0-login --dry-run')
    .option('--worker <name>', 'the agent to use')
    .option('--model <name>', 'the model for that agent')
    .option('--worktree', 'work in a copy, so that you can go on working. Your repository gets the branch')
    .option('--no-worktree', 'work in your own checkout, whatever the configuration says')
    .option('--push', 'push the branch to origin once the phase is complete')
    .option('--strict', 'stop at a step whose work is held, before its commit')
    .option('--dry-run', 'show the steps and their checks, and start nothing')
    .budgetOptions('the phase');

  define(phase, 'retry <name>', load('retry'))
    .description('Reopen the step that failed or is blocked')
    .examples('phase retry 0-login --note "The key is in .env now."')
    .option('--note <text>', 'what has changed, for the record and for the worker')
    .byOption();

  define(phase, 'skip <name>', load('skip'))
    .description('Pass over the step that failed or is blocked, such as one that was done already')
    .examples('phase skip 0-login --note "Step 1 did this too."')
    .option('--note <text>', 'why, for the record')
    .byOption();

  define(phase, 'close <name>', load('close'))
    .description('Give up a phase that has stopped, or a draft. Its branch and its uncommitted files are kept')
    .examples('phase close 0-login --note "We buy this instead."')
    .option('--note <text>', 'why, for the record')
    .byOption();

  define(phase, 'status [name]', load('status'))
    .description("Show a plan's steps with their attempts, time and cost, or list the plans")
    .examples('phase status', 'phase status 0-login --json');
}
