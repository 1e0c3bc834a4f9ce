import type { Command } from 'commander';
import { define, loaderOf } from '../define.ts';

export function addPlanningCommands(phase: Command): void {
  const load = loaderOf(() => import('../commands/phase-planning.ts'));

  define(phase, {
    usage: 'plan <name> [goal]',
    summary: 'Have a read-only architect draft the steps, outside phases/',
    examples: ['phase plan 0-login --from plan.md', 'phase plan 0-login "Split step 1 in two"'],
    load: load('plan'),
  })
    .option('--from <file>', 'a plan in Markdown to draft the steps from')
    .option('--worker <name>', 'the worker that plans');

  define(phase, {
    usage: 'lint [name]',
    summary: 'Check that the steps of drafts and plans say all that a worker needs',
    examples: ['phase lint', 'phase lint 0-login --strict'],
    load: load('lint'),
  }).option('--strict', 'fail on warnings too');

  define(phase, {
    usage: 'approve <name>',
    summary: 'Write a draft into phases/. Starts nothing',
    examples: ['phase approve 0-login'],
    load: load('approve'),
  });
}
