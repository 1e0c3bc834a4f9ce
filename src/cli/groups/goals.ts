import { Option } from 'commander';
import { type CliCommand, define, positiveInteger, repeatable } from '../define.ts';
import { addAcceptCommand } from './accept.ts';
import { addContinueCommand } from './follow-ups.ts';

/** These say what the work is, so a goal that has begun has them already. */
const OF_NEW_GOAL = 'issue name verify scope changesTests knownFailures race worker model worktree sandbox timeout';

export function addGoalCommands(program: CliCommand): void {
  program.commandsGroup('From a goal to a commit:');

  define(program, 'run [goal...]', () => import('../commands/goals.ts'))
    .summary('Have an agent do it, and prove the work')
    .description(
      'Have an agent work on a goal in a copy of the project, and prove the work. The goal may come from standard input. Exits 0 if it is proved, and 3 if it needs you',
    )
    .examples(
      'run "Reject expired tokens"',
      'run "Speed up the parser" --race codex,claude --verify "npm test"',
      'run --issue 42 --sandbox --pr',
      'run --resume reject-expired-tokens',
    )
    .option('--verify <command>', 'a check; repeat the flag for more (default: configured, else found)', repeatable)
    .option('--scope <paths...>', 'the files, folders or globs that may change (default: all)')
    .option('--changes-tests <paths...>', 'tests and runner files that the work is meant to change')
    .option('--known-failures <tests...>', 'tests that fail now, and may go on failing')
    .option('--issue <n>', 'take the goal from this GitHub issue, through `gh`', issueNumber)
    .option('--name <name>', "the task's name (default: made from the goal)")
    .option('--race <a,b>', 'let these workers try side by side. The first proved work wins', workerList)
    .option('--pick', 'let every worker of the race finish, and choose yourself')
    .option('--commit', 'accept proved work as one commit')
    .option('--branch <name>', 'accept it as one commit on a new branch, leaving your checkout alone')
    .option('--pr', 'also push that branch, and open a pull request')
    .option('--detach', 'run in the background')
    .addOption(
      new Option('--resume <task>', 'follow or go on with a goal that has begun').conflicts(OF_NEW_GOAL.split(' ')),
    )
    .option('--worker <name>', 'the agent to use (default: configured, else one that is installed)')
    .option('--model <name>', 'the model for that agent')
    .option('--reviewer <worker>', 'review the work, and accept it if it passes')
    .option('--lead <worker>', 'the agent that takes over when the attempts are spent')
    .option('--worktree', 'work in a copy, as by default')
    .option('--no-worktree', 'work in your own checkout')
    .confinementOptions()
    .budgetOptions('the goal');

  addContinueCommand(program);
  addAcceptCommand(program);
}

function issueNumber(value: string): number {
  return positiveInteger(value.replace(/^#/, ''));
}

function workerList(value: string, earlier: string[] = []): string[] {
  return [...earlier, ...value.split(/[\s,]+/).filter(Boolean)];
}
