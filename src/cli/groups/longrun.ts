import type { Command } from 'commander';
import { SANDBOX_MODES } from '../../workers/worker.ts';
import { define, loaderOf, nonNegativeNumber, oneOf, repeatable, wholeNumber } from '../define.ts';

export function addLongrunCommands(program: Command): void {
  const longrun = program
    .command('longrun')
    .description('Keep a worker on one objective until it is verifiably done or blocked')
    .addHelpText('after', '\nExample:\n  agentctl longrun run --objective "Make the importer stream" --detach');

  const load = loaderOf(() => import('../commands/longrun.ts'));
  const add = (name: Parameters<typeof load>[0], summary: string, ...examples: string[]) =>
    define(longrun, {
      usage: name,
      summary,
      examples: examples.map((example) => `longrun ${example}`),
      load: load(name),
    }).option('--project <dir>', 'the folder of .codex-longrun/ (default: the nearest one, else the git root)');

  add(
    'run',
    'Supervise until done (exit 0), blocked (3) or at a guard (124). 0 lifts a guard',
    'run --objective "Make the importer stream" --verify "npm test" --detach',
    'run --note "Use the staging key in .env."',
  )
    .option('--objective <text>', 'what to achieve; without it, the unfinished one goes on')
    .option('--worker <name>', 'the agent to use')
    .option('--model <name>', 'the model for that agent')
    .option('--verify <command>', 'a check that `done` must pass; repeatable (default: discovered)', repeatable)
    .option('--excuse <command>', 'a check that was already failing and is unrelated; repeatable', repeatable)
    .option('--reviewer <worker>', 'an agent that must confirm each criterion, read-only')
    .option('--note <text>', 'your answer to a blocker, for the record and the next worker')
    .option('--max-iterations <n>', 'stop after this many (default: 50)', wholeNumber)
    .option('--max-runtime-seconds <n>', 'stop after this much waking time (default: 28800)', nonNegativeNumber)
    .option('--per-run-timeout-seconds <n>', 'the time limit of one iteration (default: 1800)', nonNegativeNumber)
    .option('--max-stagnant-runs <n>', 'stop after this many in a row without progress (default: 3)', wholeNumber)
    .option('--max-cost <usd>', 'stop once this much is spent (default: 100)', nonNegativeNumber)
    .option('--max-tokens <n>', 'stop once this many are used (default: no limit)', wholeNumber)
    .option('--until-done', 'lift the guards on iterations and runtime')
    .option('--force-init', 'archive the state that is there, and start again')
    .option('--detach', 'run in the background')
    .option('--sandbox <mode>', SANDBOX_MODES.join(', '), oneOf(SANDBOX_MODES))
    .option('--full-auto', 'never ask, as always; for codex, the workspace-write sandbox');

  add(
    'init',
    'Write the state files for an objective, and start nothing',
    'init --objective "Make the importer stream"',
  )
    .requiredOption('--objective <text>', 'what to achieve')
    .option('--force', 'archive the state that is there');

  add('status', 'Show where the long run stands', 'status');
  add('report', 'Print the digest: why it stopped, what changed, was verified and cost, and what needs you', 'report');
  add('stop', 'End the supervisor after this iteration', 'stop', 'stop --now').option(
    '--now',
    'cancel the iteration too; its edits stay',
  );
  add('validate', 'Check the state files', 'validate');
  add('doctor', 'Check all that a long run relies on', 'doctor');
}
