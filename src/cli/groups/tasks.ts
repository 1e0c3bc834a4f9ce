import { SEVERITIES } from '../../workers/answer/answer.ts';
import { type CliCommand, define, loaderOf, nonNegativeNumber, oneOf, repeatable } from '../define.ts';
import { addRetryCommand } from './follow-ups.ts';

const load = loaderOf(() => import('../commands/tasks.ts'));

const FAIL_ON = [...SEVERITIES, 'never'] as const;

export function addTaskCommands(program: CliCommand): void {
  program.commandsGroup('See a task through:');

  define(program, 'solve <contract>', () => import('../commands/solve.ts'))
    .description('Run the whole loop unattended: dispatch, retry, review, takeover')
    .examples('solve auth__token-expiry__d1.pending.md --reviewer claude --lead codex --max-cost 5')
    .overrideOptions()
    .option('--reviewer <worker>', 'review each deliverable run, and accept one that passes')
    .option('--no-accept', 'leave accepting to you, even after a review')
    .option('--lead <worker>', 'the agent that takes over when the attempts are spent')
    .budgetOptions('the task');

  define(program, 'prove [base]', () => import('../commands/prove.ts'))
    .description('Judge this branch against its base, whoever wrote it. Exits 0 if proved, 1 if failed, 3 if held')
    .examples('prove', 'prove main --verify "npm test" --changes-tests test/price.test.js')
    .option('--verify <command>', "a check; repeat the flag for more (default: the base's checks)", repeatable)
    .option('--changes-tests <paths...>', 'tests and runner files that the branch is meant to change')
    .option('--known-failures <tests...>', 'tests that fail on the base, and may go on failing')
    .option('--markdown', 'print Markdown, for a job summary or a comment');

  define(program, 'review [base]', () => import('../commands/review.ts'))
    .description('Have an agent review this branch against its base. Exits 1 for a serious finding')
    .examples('review', 'review main --focus "the locking" --fail-on medium --sarif review.sarif')
    .option('--focus <text>', 'what to look at most closely')
    .option('--scope <paths...>', 'review only the changes to these files, folders or globs')
    .option('--fail-on <severity>', `exit 1 for a finding this serious: ${FAIL_ON.join(', ')}`, oneOf(FAIL_ON), 'high')
    .option('--sarif <file>', 'also write the findings as SARIF, for GitHub code scanning')
    .option('--worker <name>', 'the agent to use (default: configured, else one that is installed)')
    .option('--model <name>', 'the model for that agent')
    .confinementOptions();

  addRetryCommand(program);

  define(program, 'takeover <task>', () => import('../commands/takeover.ts'))
    .description('Go on by hand with a task whose attempts are spent, and check your edits')
    .examples('takeover token-expiry', 'takeover token-expiry --check', 'takeover auth/token-expiry --brief')
    .option('--check', 'check and prove what you have mended by hand, with no worker and no attempt used')
    .option('--verify <command>', "with --check: a check beside the task's own; repeat the flag for more", repeatable)
    .option('--allow <path>', "with --check: let a worker's violation stand; repeat the flag for more", repeatable)
    .option('--reason <text>', 'why it may stand, for the record')
    .byOption()
    .option('--brief', 'print the brief and the rules for a lead agent');

  define(program, 'report <run>', load('report'))
    .description("Print a task's delivery report without closing it")
    .examples('report 3f9a');

  define(program, 'recheck <run>', load('recheck'))
    .description('Judge the workspace again, with no worker and no attempt used')
    .examples('recheck 3f9a', 'recheck 3f9a --allow package-lock.json --reason "Follows from the new dependency"')
    .option('--allow <path>', 'let a violation stand; repeat the flag for more', repeatable)
    .option('--reason <text>', 'why, for the record')
    .byOption();

  define(program, 'undo <run>', load('undo'))
    .description('Put back what a run, or an earlier undo, changed')
    .examples('undo 3f9a --dry-run', 'undo 3f9a --violations')
    .option('--violations', 'revert only the violations')
    .option('--dry-run', 'show what would be put back');

  define(program, 'path <task>', load('path'))
    .description('Print the folder in which the work of a task, a phase or the long run is, for `cd` or an editor')
    .examples('path token-expiry', 'path 0-login', 'path longrun');

  addTaskGroup(program);

  define(program, 'gc', load('gc'))
    .description('Free the snapshots and logs of finished tasks from the home')
    .examples('gc --dry-run', 'gc --older-than 7')
    .option('--older-than <days>', 'only tasks accepted or closed this long ago', nonNegativeNumber, 30)
    .option('--dry-run', 'show what would be freed');
}

function addTaskGroup(program: CliCommand): void {
  const task = program
    .command('task')
    .description('List, show, reopen or close tasks')
    .examples('task show auth/token-expiry');

  define(task, 'list', load('taskList')).description("List the project's tasks").examples('task list');

  define(task, 'show <task>', load('taskShow'))
    .description("Show a task's state, counts and history")
    .examples('task show token-expiry --json');

  define(task, 'reopen <task>', load('taskReopen'))
    .description('Open a new cycle with fresh attempts. For a person to decide')
    .examples('task reopen token-expiry --reason "The fixture was wrong"')
    .requiredOption('--reason <text>', 'why, for the record')
    .byOption();

  define(task, 'close <task>', load('taskClose'))
    .description('Give a task up. Its edits stay')
    .examples('task close token-expiry --reason "No longer needed"')
    .option('--reason <text>', 'why, for the record')
    .byOption();
}
