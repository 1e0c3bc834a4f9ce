import { type CliCommand, define } from '../define.ts';

export function addAcceptCommand(program: CliCommand): void {
  define(program, 'accept <runs...>', () => import('../commands/accept.ts'))
    .summary('Take the work: as edits, a commit or a PR')
    .description("Record that the diff was reviewed, apply a worktree's change, close the task and print its report")
    .examples(
      'accept reject-expired-tokens --pr',
      'accept fix-sum add-mean --commit',
      'accept 3f9a > pull-request.md',
      'accept 3f9a --note "The goal changes what these tests expect."',
    )
    .option('--commit', "make one commit of the task's change alone, through your git hooks")
    .option('--branch <name>', 'make that commit on a new branch, and leave your checkout alone')
    .option('--pr', 'make it on a new branch, push that, and open a pull request with gh')
    .option('-m, --message <text>', "the commit's message (default: the task's title, in the style of your log)")
    .option(
      '--note <text>',
      'why held work (TESTS_WEAKENED, SUSPECT_CHANGE, UNPROVED), a dropped check or a wider scope is right',
    )
    .byOption();
}
