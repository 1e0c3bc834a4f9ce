import type { Command } from 'commander';
import { addPlanningCommands } from './phase-planning.ts';

export function addPhaseCommands(program: Command): void {
  const phase = program
    .command('phase')
    .description('Plan, approve and run the steps of a phase')
    .addHelpText('after', '\nExample:\n  agentctl phase plan 0-login --from plan.md');

  addPlanningCommands(phase);
}
