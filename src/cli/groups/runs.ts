import { InvalidArgumentError } from 'commander';
import { type CliCommand, define, loaderOf, nonNegativeNumber, positiveInteger } from '../define.ts';

const load = loaderOf(() => import('../commands/runs.ts'));

export function addRunCommands(program: CliCommand): void {
  program.commandsGroup('Run a contract:');

  const dispatch: CliCommand = define(program, 'dispatch <contracts...>', async () => {
    if (!dispatch.opts().dryRun) (await import('../../runs/start-runner.ts')).keepRunnerReady();
    return import('../commands/dispatch.ts');
  })
    .description('Start contracts (files, folders or globs) and return at once')
    .examples('dispatch auth__token-expiry__d1.pending.md --worker codex --wait', 'dispatch contracts/ --dry-run')
    .overrideOptions()
    .option('--wait', 'wait for the verdict, as `await` does')
    .option('--dry-run', 'show the prompt, command line, scope and checks, and start nothing');

  define(program, 'await <runs...>', () => import('../commands/await.ts'))
    .description('Wait for runs or tasks to end, verify their hashes and show each verdict')
    .examples(
      'await 3f9a',
      'await token-expiry key-rotation',
      'await auth__token-expiry__d1.pending.md --wait-seconds 60 --json',
    )
    .option('--wait-seconds <n>', "give up after this long (default: the run's timeout plus 30 s)", nonNegativeNumber);

  define(program, 'verify-hash [run]', load('verifyHash'))
    .description('Check that the sealed files of a run, or of the whole project, are unaltered')
    .examples('verify-hash', 'verify-hash auth__token-expiry__d1.result.json')
    .option('--expect <hex>', 'the SHA-256 that the result must have')
    .option(
      '--strict',
      "also fail if there is nothing to verify, or a task's latest run is not deliverable and current",
    );

  program.commandsGroup('Follow a run:');

  define(program, 'status [run]', () => import('../commands/status.ts'))
    .description("Show a run, or list the project's latest")
    .examples('status', 'status 3f9a --json')
    .option('--limit <n>', 'how many runs to list (default: 50)', positiveInteger)
    .option('--all', 'list every run');

  define(program, 'watch <run>', load('watch'))
    .description('Follow what a run or a task is doing. Leaving does not cancel it')
    .examples('watch 3f9a');

  define(program, 'diff <run>', () => import('../commands/diff.ts'))
    .description('Show what a run, or a whole task, changed')
    .examples('diff 3f9a', 'diff token-expiry --stat')
    .option('--task', "show the task's whole diff, as this run left it")
    .option('--stat', 'show only the lines added and removed in each file');

  define(program, 'logs <run>', load('logs'))
    .description("Show a bounded slice of a run's log")
    .examples('logs 3f9a --tail 100', 'logs 3f9a --grep "error|fail"')
    .option('--tail <n>', 'the last n lines (default: 50)', positiveInteger)
    .option('--lines <a:b>', 'lines a to b, counted from 1', lineRange)
    .option('--grep <text>', 'lines that hold this text, in any letter case; separate alternatives with |')
    .option('--force', 'show the log of a run that succeeded');

  define(program, 'cancel <runs...>', load('cancel'))
    .description('Stop runs or tasks. Their edits are kept')
    .examples('cancel 3f9a', 'cancel token-expiry key-rotation');

  define(program, 'usage', load('usage'))
    .description('Total tokens, cost and time by task, worker and day')
    .examples('usage', 'usage --since 2026-01-01 --all-projects --json')
    .option('--since <yyyy-mm-dd>', 'only runs from this local day on', day)
    .option('--all-projects', 'every project in the ledger');
}

function lineRange(value: string): { from: number; to: number } {
  const [match, first, last] = /^(\d*):(\d*)$/.exec(value) ?? [];
  const range = { from: Number(first || 1), to: last ? Number(last) : Number.POSITIVE_INFINITY };
  if (match === undefined || range.from < 1 || range.to < range.from)
    throw new InvalidArgumentError('Expected a range such as 120:180.');
  return range;
}

function day(value: string): string {
  if (/^\d{4}-\d\d-\d\d$/.test(value) && !Number.isNaN(Date.parse(value))) return value;
  throw new InvalidArgumentError('Expected a day such as 2026-01-31.');
}
