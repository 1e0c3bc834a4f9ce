import { CommanderError } from 'commander';
import { EXIT, hasErrorCode, toAgentctlError, usageError } from '../system/errors.ts';
import { packageVersion } from '../system/package.ts';
import { CliCommand } from './define.ts';
import { addGoalCommands } from './groups/goals.ts';
import { addLeadCommands } from './groups/lead.ts';
import { addLongrunCommands } from './groups/longrun.ts';
import { addPhaseCommands } from './groups/phase.ts';
import { addPipelineCommands } from './groups/pipeline.ts';
import { addProjectCommands } from './groups/project.ts';
import { addRunCommands } from './groups/runs.ts';
import { addTaskCommands } from './groups/tasks.ts';
import { reportError } from './output.ts';

const program = new CliCommand('agentctl')
  .description('Hand a contract to a coding agent, check the work, and seal the result.')
  .version(packageVersion())
  .option('--json', 'print JSON, also for errors')
  .option('-C <dir>', 'act as if started in <dir>')
  .configureHelp({ showGlobalOptions: true })
  .configureOutput({ outputError: () => {} })
  .addHelpText('after', '\nNew here? Try `agentctl demo`: it needs no account.')
  .exitOverride();

addGoalCommands(program);
addRunCommands(program);
addTaskCommands(program);
program.commandsGroup('Work for longer:');
addPhaseCommands(program);
addLongrunCommands(program);
addPipelineCommands(program);
addLeadCommands(program);
addProjectCommands(program);

for (const stream of [process.stdout, process.stderr]) {
  // A reader that has seen enough, such as `head`, is no failure.
  stream.on('error', (error) => hasErrorCode(error, 'EPIPE') || process.exit(EXIT.machine));
}
process.on('uncaughtException', (error) => process.exit(fail(error)));

program.parseAsync().catch((error) => {
  process.exitCode = fail(error);
});

function fail(cause: unknown): number {
  if (cause instanceof CommanderError && cause.exitCode === 0) return EXIT.ok;
  if (process.env.AGENTCTL_DEBUG) console.error(cause);

  const error = cause instanceof CommanderError ? fromCommander(cause) : toAgentctlError(cause);
  reportError(error, process.argv.includes('--json'));
  return error.exitCode;
}

function fromCommander({ code, message }: CommanderError) {
  const command = program.commands.find((candidate) => candidate.name() === program.args[0]);
  const cause =
    code === 'commander.help' ? 'a command is needed' : message.replace(/^error: /, '').replaceAll('\n', ' ');
  return usageError('USAGE', cause, `See \`agentctl ${command === undefined ? '' : `${command.name()} `}--help\`.`);
}
