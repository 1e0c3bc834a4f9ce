import { SANDBOX_MODES } from '../../workers/worker.ts';
import { type CliCommand, define, loaderOf, nonNegativeNumber, oneOf, repeatable, wholeNumber } from '../define.ts';

const PROJECT_HELP = 'the folder of .codex-longrun/ (default: the nearest one, else the git root)';

const load = loaderOf(() => import('../commands/longrun.ts'));

export function addLongrunCommands(program: CliCommand): void {
  const longrun = program
    .command('longrun')
    .description('Keep a worker on one objective until it is verifiably done or blocked')
    .examples('longrun run --objective "Make the importer stream" --detach');

  const add = (name: Parameters<typeof load>[0]) =>
    define(longrun, name, load(name)).option('--project <dir>', PROJECT_HELP);

  add('run')
    .description('Supervise until done (exit 0), blocked (3) or at a guard (124). 0 lifts a guard')
    .examples(
      'longrun run --objective "Make the importer stream" --verify "npm test" --detach',
      'longrun run --note "Use the staging key in .env."',
    )
    .option('--objective <text>', 'what to achieve; without it, the unfinished one goes on')
    .option('--worker <name>', 'the agent to use')
    .option('--model <name>', 'the model for that agent')
    .option('--verify <command>', 'a check that `done` must pass; repeatable (default: discovered)', repeatable)
    .option('--excuse <command>', 'a check that was already failing and is unrelated; repeatable', repeatable)
    .option('--reviewer <worker>', 'an agent that must confirm each criterion, read-only')
    .option('--note <text>', 'your answer to a blocker, for the record and the next worker')
    .option('--already-done', 'after a stop because nothing needed changing: count the objective as done')
    .option('--max-iterations <n>', 'stop after this many (default: 50)', wholeNumber)
    .option('--max-runtime-seconds <n>', 'stop after this much waking time (default: 28800)', nonNegativeNumber)
    .option('--per-run-timeout-seconds <n>', 'the time limit of one iteration (default: 1800)', nonNegativeNumber)
    .option('--max-stagnant-runs <n>', 'stop after this many in a row without progress (default: 3)', wholeNumber)
    .option('--max-cost <usd>', 'stop once this much is spent (default: 100)', nonNegativeNumber)
    .option('--max-tokens <n>', 'stop once this many are used (default: no limit)', wholeNumber)
    .option('--until-done', 'lift the guards on iterations and runtime')
    .option('--force-init', 'archive the state that is there, and start again')
    .option('--worktree', 'work in a copy, so that you can go on working. The change comes back when it is done')
    .option('--no-worktree', 'work in the workspace itself, whatever the configuration says')
    .option('--detach', 'run in the background')
    .option('--sandbox <mode>', SANDBOX_MODES.join(', '), oneOf(SANDBOX_MODES))
    .option('--full-auto', 'never ask, as always; for codex, the workspace-write sandbox');

  add('init')
    .description('Write the state files for an objective, and start nothing')
    .examples('longrun init --objective "Make the importer stream"')
    .requiredOption('--objective <text>', 'what to achieve')
    .option('--force', 'archive the state that is there');

  add('status').description('Show where the long run stands').examples('longrun status');
  add('report')
    .description('Print the digest: why it stopped, what changed, was verified and cost, and what needs you')
    .examples('longrun report');
  add('stop')
    .description('End the supervisor after this iteration')
    .examples('longrun stop', 'longrun stop --now')
    .option('--now', 'cancel the iteration too; its edits stay');
  add('dismiss')
    .description("Clear the blockers and the project's failed notifications, and start nothing")
    .examples('longrun dismiss --note "The staging server is back."')
    .option('--note <text>', 'why, for blockers.md');
  add('validate').description('Check the state files').examples('longrun validate');
  add('doctor').description('Check all that a long run relies on').examples('longrun doctor');
}
