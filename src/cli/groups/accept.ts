import { type CliCommand, define } from '../define.ts';

export function addAcceptCommand(program: CliCommand): void {
  define(program, 'accept <run>', () => import('../commands/accept.ts'))
    .description("Record that the diff was reviewed, apply a worktree's change, close the task and print its report")
    .examples('accept 3f9a > pull-request.md', 'accept 3f9a --note "The goal changes what these tests expect."')
    .option(
      '--note <text>',
      'why held work (TESTS_WEAKENED, SUSPECT_CHANGE, UNPROVED), a dropped check or a wider scope is right',
    )
    .byOption();
}
