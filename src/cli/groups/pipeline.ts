import type { Command } from 'commander';
import { addEventCommands } from './pipeline-events.ts';

import { addIdeationCommands } from './pipeline-ideation.ts';

export function addPipelineCommands(program: Command): void {
  const pipeline = program
    .command('pipeline')
    .description('Take a plan through execution, QA, review and merge, many tasks at once')
    .addHelpText('after', '\nExample:\n  agentctl pipeline add contracts/ && agentctl pipeline run');

  addEventCommands(pipeline);

  addIdeationCommands(pipeline);
}
