import type { CliCommand } from '../define.ts';
import { addAcceptCommand } from './accept.ts';

export function addGoalCommands(program: CliCommand): void {
  program.commandsGroup('From a goal to a commit:');

  addAcceptCommand(program);
}
