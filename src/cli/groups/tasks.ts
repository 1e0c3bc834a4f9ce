import type { Command } from 'commander';
import { BY_OPTION, define, loaderOf, nonNegativeNumber, positiveInteger, repeatable } from '../define.ts';
import { withOverrides } from './runs.ts';

/** `subject` is what the flow's budget is for. */
export function withBudget(command: Command, subject: string): Command {
  return command
    .option('--max-cost <usd>', `start no further run once ${subject} has cost this much`, nonNegativeNumber)
    .option('--max-tokens <n>', `start no further run once ${subject} has used this many`, positiveInteger);
}

const load = loaderOf(() => import('../commands/tasks.ts'));

export function addTaskCommands(program: Command): void {
  program.commandsGroup('See a task through:');

  const solve = define(program, {
    usage: 'solve <contract>',
    summary: 'Run the whole loop unattended: dispatch, retry, review, takeover',
    examples: ['solve auth__token-expiry__d1.pending.md --reviewer claude --lead codex --max-cost 5'],
    load: () => import('../commands/solve.ts'),
  });
  withOverrides(solve)
    .option('--reviewer <worker>', 'review each deliverable run, and accept one that passes')
    .option('--lead <worker>', 'the agent that takes over when the attempts are spent');
  withBudget(solve, 'the task');

  define(program, {
    usage: 'retry <run>',
    summary: "Write the contract for a run's next attempt",
    examples: ['retry 3f9a --dispatch', 'retry 3f9a --note "Use UTC throughout."'],
    load: load('retry'),
  })
    .option('--note <text>', "your words for the worker: an answer, or a review's findings")
    .option('--dispatch', 'start it too')
    .option('--wait', 'start it, and wait for the verdict');

  define(program, {
    usage: 'takeover <task>',
    summary: 'Brief the lead on a task whose attempts are spent, and draft its checks',
    examples: ['takeover auth/token-expiry'],
    load: load('takeover'),
  });

  define(program, {
    usage: 'accept <run>',
    summary: 'Record that the diff was reviewed, close the task and print its report',
    examples: ['accept 3f9a > pull-request.md'],
    load: load('accept'),
  })
    .option('--note <text>', 'why weakened tests, a dropped check or a wider scope are right')
    .option(...BY_OPTION);

  define(program, {
    usage: 'report <run>',
    summary: "Print a task's delivery report without closing it",
    examples: ['report 3f9a'],
    load: load('report'),
  });

  define(program, {
    usage: 'recheck <run>',
    summary: 'Judge the workspace again, with no worker and no attempt used',
    examples: ['recheck 3f9a', 'recheck 3f9a --allow package-lock.json --reason "Follows from the new dependency"'],
    load: load('recheck'),
  })
    .option('--allow <path>', 'let a violation stand; repeat the flag for more', repeatable)
    .option('--reason <text>', 'why, for the record')
    .option(...BY_OPTION);

  define(program, {
    usage: 'undo <run>',
    summary: 'Put back what a run, or an earlier undo, changed',
    examples: ['undo 3f9a --dry-run', 'undo 3f9a --violations'],
    load: load('undo'),
  })
    .option('--violations', 'revert only the violations')
    .option('--dry-run', 'show what would be put back');

  addTaskGroup(program);

  define(program, {
    usage: 'gc',
    summary: 'Free the snapshots and logs of finished tasks from the home',
    examples: ['gc --dry-run', 'gc --older-than 7'],
    load: load('gc'),
  })
    .option('--older-than <days>', 'only tasks accepted or closed this long ago', nonNegativeNumber, 30)
    .option('--dry-run', 'show what would be freed');
}

function addTaskGroup(program: Command): void {
  const task = program
    .command('task')
    .description('List, show, reopen or close tasks')
    .addHelpText('after', '\nExample:\n  agentctl task show auth/token-expiry');

  define(task, {
    usage: 'list',
    summary: "List the project's tasks",
    examples: ['task list'],
    load: load('taskList'),
  });

  define(task, {
    usage: 'show <task>',
    summary: "Show a task's state, counts and history",
    examples: ['task show token-expiry --json'],
    load: load('taskShow'),
  });

  define(task, {
    usage: 'reopen <task>',
    summary: 'Open a new cycle with fresh attempts. For a person to decide',
    examples: ['task reopen token-expiry --reason "The fixture was wrong"'],
    load: load('taskReopen'),
  })
    .requiredOption('--reason <text>', 'why, for the record')
    .option(...BY_OPTION);

  define(task, {
    usage: 'close <task>',
    summary: 'Give a task up. Its edits stay',
    examples: ['task close token-expiry --reason "No longer needed"'],
    load: load('taskClose'),
  })
    .option('--reason <text>', 'why, for the record')
    .option(...BY_OPTION);
}
