import { type Command, InvalidArgumentError } from 'commander';
import { define, loaderOf, nonNegativeNumber, positiveInteger } from '../define.ts';

const load = loaderOf(() => import('../commands/runs.ts'));

export function addRunCommands(program: Command): void {
  program.commandsGroup('Run a contract:');

  const dispatch = define(program, {
    usage: 'dispatch <contracts...>',
    summary: 'Start contracts (files, folders or globs) and return at once',
    examples: ['dispatch auth__token-expiry__d1.pending.md --worker codex --wait', 'dispatch contracts/ --dry-run'],
    load: () => import('../commands/dispatch.ts'),
  });
  withOverrides(dispatch)
    .option('--wait', 'wait for the verdict, as `await` does')
    .option('--dry-run', 'show the prompt, command line, scope and checks, and start nothing');

  define(program, {
    usage: 'await <run>',
    summary: 'Wait for a run to end, verify its hashes and show the verdict',
    examples: ['await 3f9a', 'await auth__token-expiry__d1.pending.md --wait-seconds 60 --json'],
    load: () => import('../commands/await.ts'),
  }).option('--wait-seconds <n>', "give up after this long (default: the run's timeout plus 30 s)", nonNegativeNumber);

  define(program, {
    usage: 'verify-hash [run]',
    summary: 'Check that the sealed files of a run, or of the whole project, are unaltered',
    examples: ['verify-hash', 'verify-hash auth__token-expiry__d1.result.json'],
    load: load('verifyHash'),
  })
    .option('--expect <hex>', 'the SHA-256 that the result must have')
    .option(
      '--strict',
      "also fail if there is nothing to verify, or a task's latest run is not deliverable and current",
    );

  program.commandsGroup('Follow a run:');

  define(program, {
    usage: 'status [run]',
    summary: "Show a run, or list the project's latest",
    examples: ['status', 'status 3f9a --json'],
    load: () => import('../commands/status.ts'),
  })
    .option('--limit <n>', 'how many runs to list (default: 50)', positiveInteger)
    .option('--all', 'list every run');

  define(program, {
    usage: 'watch <run>',
    summary: 'Follow what a run is doing. Leaving does not cancel it',
    examples: ['watch 3f9a'],
    load: load('watch'),
  });

  define(program, {
    usage: 'diff <run>',
    summary: 'Show what a run changed',
    examples: ['diff 3f9a', 'diff 3f9a | git apply --stat'],
    load: load('diff'),
  }).option('--task', "show the task's whole diff, as this run left it");

  define(program, {
    usage: 'logs <run>',
    summary: "Show a bounded slice of a run's log",
    examples: ['logs 3f9a --tail 100', 'logs 3f9a --grep "error|fail"'],
    load: load('logs'),
  })
    .option('--tail <n>', 'the last n lines (default: 50)', positiveInteger)
    .option('--lines <a:b>', 'lines a to b, counted from 1', lineRange)
    .option('--grep <text>', 'lines that hold this text, in any letter case; separate alternatives with |')
    .option('--force', 'show the log of a run that succeeded');

  define(program, {
    usage: 'cancel <run>',
    summary: 'Stop a run. Its edits are kept',
    examples: ['cancel 3f9a'],
    load: load('cancel'),
  });

  define(program, {
    usage: 'usage',
    summary: 'Total tokens, cost and time by task, worker and day',
    examples: ['usage', 'usage --since 2026-01-01 --all-projects --json'],
    load: load('usage'),
  })
    .option('--since <yyyy-mm-dd>', 'only runs from this local day on', day)
    .option('--all-projects', 'every project in the ledger');
}

export function withOverrides(command: Command): Command {
  return command
    .option('--worker <name>', 'the agent to use, over the contract and the configuration')
    .option('--model <name>', 'the model for that agent')
    .option('--workspace <dir>', 'the folder to work in')
    .option('--timeout <seconds>', "the worker's time limit, at most 7200", nonNegativeNumber);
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
