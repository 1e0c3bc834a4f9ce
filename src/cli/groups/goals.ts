import type { CliCommand } from '../define.ts';
import { addAcceptCommand } from './accept.ts';
import { addContinueCommand } from './follow-ups.ts';

export function addGoalCommands(program: CliCommand): void {
  program.commandsGroup('From a goal to a commit:');

  addContinueCommand(program);
  addAcceptCommand(program);
}
