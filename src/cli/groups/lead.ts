import { InvalidArgumentError, Option } from 'commander';
import { type CliCommand, define, loaderOf } from '../define.ts';

const STATE_UPDATES = ['goal', 'decisions', 'changed', 'verified', 'open', 'risks', 'reset'];

const load = loaderOf(() => import('../commands/lead.ts'));

export function addLeadCommands(program: CliCommand): void {
  program.commandsGroup('Lead:');

  define(program, 'state', load('state'))
    .description("Show or update the lead's notes. A list flag replaces its list, or clears it if given no values")
    .examples(
      'state',
      'state --goal "Reject expired tokens" --open "write the contract" "review the diff"',
      'state --verified "npm test" --open',
    )
    .option('--goal <text>', 'what the work is for; a different goal needs --reset')
    .option('--decisions [items...]', 'what has been settled')
    .option('--changed [items...]', 'what has been changed')
    .option('--verified [items...]', 'what has been verified at this commit')
    .option('--open [items...]', 'what is left to do')
    .option('--risks [items...]', 'what could go wrong')
    .option('--reset', 'start again with empty lists; needs --goal')
    .option('--workspace <dir>', 'the folder that the state belongs to')
    .addOption(new Option('--pointer', 'print only the path of the state, if there is one').conflicts(STATE_UPDATES));

  define(program, 'handoff <run>', load('handoff'))
    .description("Print a run's verified conclusions as RESULT, EVIDENCE, CHANGES, RISKS and NEXT")
    .examples('handoff 3f9a');

  define(program, 'ui', load('ui'))
    .description('Serve the live board on this machine, and print its URL')
    .examples('ui', 'ui --port 4400')
    .option('--port <n>', 'the port on 127.0.0.1 (default: any free one)', port);
}

function port(value: string): number {
  if (!/^\d+$/.test(value) || Number(value) > 65_535) throw new InvalidArgumentError('Expected a port, up to 65535.');
  return Number(value);
}
