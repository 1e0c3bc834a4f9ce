import { type Command, Option } from 'commander';
import { define, loaderOf } from '../define.ts';

const STATE_UPDATES = ['goal', 'decisions', 'changed', 'verified', 'open', 'risks', 'reset'];

const load = loaderOf(() => import('../commands/lead.ts'));

export function addLeadCommands(program: Command): void {
  program.commandsGroup('Lead:');

  define(program, {
    usage: 'state',
    summary: "Show or update the lead's notes. A list flag replaces its list, or clears it if given no values",
    examples: [
      'state',
      'state --goal "Reject expired tokens" --open "write the contract" "review the diff"',
      'state --verified "npm test" --open',
    ],
    load: load('state'),
  })
    .option('--goal <text>', 'what the work is for; a different goal needs --reset')
    .option('--decisions [items...]', 'what has been settled')
    .option('--changed [items...]', 'what has been changed')
    .option('--verified [items...]', 'what has been verified at this commit')
    .option('--open [items...]', 'what is left to do')
    .option('--risks [items...]', 'what could go wrong')
    .option('--reset', 'start again with empty lists; needs --goal')
    .option('--workspace <dir>', 'the folder that the state belongs to')
    .addOption(new Option('--pointer', 'print only the path of the state, if there is one').conflicts(STATE_UPDATES));

  define(program, {
    usage: 'handoff <run>',
    summary: "Print a run's verified conclusions as RESULT, EVIDENCE, CHANGES, RISKS and NEXT",
    examples: ['handoff 3f9a'],
    load: load('handoff'),
  });
}
