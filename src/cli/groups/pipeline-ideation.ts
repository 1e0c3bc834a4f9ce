import { Command } from 'commander';
import { define, loaderOf } from '../define.ts';

export function addIdeationCommands(pipeline: Command): void {
  const load = loaderOf(() => import('../commands/pipeline-ideation.ts'));

  define(pipeline, {
    usage: 'ideate [text]',
    summary: 'Have a planner turn a goal into tasks, and a critic verify them. Exit 3 if the plan needs you',
    examples: [
      'pipeline ideate "Add CSV export"',
      'pipeline ideate --plan 3fa85f64 "Leave the UI out"',
      'pipeline ideate --plan 3fa85f64',
    ],
    load: load('ideate'),
  })
    .option('--plan <id>', 'send the text to this draft; with no text, go on after an interruption or a failure')
    .option('--idempotency-key <key>', 'repeating the command with this key takes up the same plan')
    .option('--detach', 'work in the background');

  define(pipeline, {
    usage: 'plan [id]',
    summary: "Show a plan from an idea, and its verification (default: the project's latest draft)",
    examples: ['pipeline plan'],
    load: load('plan'),
  });

  define(pipeline, {
    usage: 'verify [id]',
    summary: 'Have the critic verify a draft again',
    examples: ['pipeline verify', 'pipeline verify --skip --reason "I have read it"'],
    load: load('verify'),
  })
    .option('--skip', 'vouch for the plan yourself; needs --reason')
    .option('--reason <text>', 'why verification is skipped, for the record')
    .option('--detach', 'work in the background');

  define(pipeline, {
    usage: 'accept [id]',
    summary: "Turn a verified draft's proposals into tasks. Starts nothing",
    examples: ['pipeline accept'],
    load: load('accept'),
  });

  const loop = define(new Command().copyInheritedSettings(pipeline), {
    usage: 'ideation-loop <id>',
    summary: 'The background process that works on a draft',
    examples: ['pipeline ideation-loop 3fa85f64'],
    load: load('loop'),
  });
  pipeline.addCommand(loop, { hidden: true });
}
