import type { Command } from 'commander';
import { BY_OPTION, define, loaderOf } from '../define.ts';
import { addPlanningCommands } from './phase-planning.ts';
import { withBudget } from './tasks.ts';

export function addPhaseCommands(program: Command): void {
  const phase = program
    .command('phase')
    .description('Plan, approve and run the steps of a phase')
    .addHelpText('after', '\nExample:\n  agentctl phase plan 0-login --from plan.md');

  addPlanningCommands(phase);
  const load = loaderOf(() => import('../commands/phase.ts'));

  const run = define(phase, {
    usage: 'run <name>',
    summary: "Run a plan's pending steps, each checked and then committed",
    examples: ['phase run 0-login --worker codex', 'phase run 0-login --dry-run'],
    load: load('run'),
  })
    .option('--worker <name>', 'the agent to use')
    .option('--model <name>', 'the model for that agent')
    .option('--push', 'push the branch to origin once the phase is complete')
    .option('--dry-run', 'show the steps and their checks, and start nothing');
  withBudget(run, 'the phase');

  define(phase, {
    usage: 'retry <name>',
    summary: 'Reopen the step that failed or is blocked',
    examples: ['phase retry 0-login --note "The key is in .env now."'],
    load: load('retry'),
  })
    .option('--note <text>', 'what has changed, for the record and for the worker')
    .option(...BY_OPTION);

  define(phase, {
    usage: 'status [name]',
    summary: "Show a plan's steps with their attempts, time and cost, or list the plans",
    examples: ['phase status', 'phase status 0-login --json'],
    load: load('status'),
  });
}
