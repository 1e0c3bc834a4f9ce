import { Argument, type Command } from 'commander';
import { HOOK_EVENTS } from '../../workers/hook-settings.ts';
import { define, loaderOf } from '../define.ts';

const load = loaderOf(() => import('../commands/project.ts'));

export function addHookCommand(program: Command): void {
  define(program, {
    usage: 'hook',
    summary: "Answer a coding agent's hook call, which is JSON on standard input",
    examples: ['hook pre-tool-use < call.json'],
    load: load('hook'),
  })
    .addArgument(new Argument('<event>', 'what the agent is about to do').choices(HOOK_EVENTS))
    .option('--home <dir>', "agentctl's home (default: AGENTCTL_HOME)")
    .option('--run <id>', 'the run that this hook was activated for');
}
