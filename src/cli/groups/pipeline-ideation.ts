import { CliCommand, define, loaderOf } from '../define.ts';

export function addIdeationCommands(pipeline: CliCommand): void {
  const load = loaderOf(() => import('../commands/pipeline-ideation.ts'));

  define(pipeline, 'ideate [text]', load('ideate'))
    .description('Have a planner turn a goal into tasks, and a critic verify them. Exit 3 if the plan needs you')
    .examples(
      'pipeline ideate "Add CSV export"',
      'pipeline ideate --plan 3fa85f64 "Leave the UI out"',
      'pipeline ideate --plan 3fa85f64',
    )
    .option('--plan <id>', 'send the text to this draft; with no text, go on after an interruption or a failure')
    .option('--idempotency-key <key>', 'repeating the command with this key takes up the same plan')
    .option('--detach', 'work in the background');

  define(pipeline, 'plan [id]', load('plan'))
    .description("Show a plan from an idea, and its verification (default: the project's latest draft)")
    .examples('pipeline plan');

  define(pipeline, 'verify [id]', load('verify'))
    .description('Have the critic verify a draft again')
    .examples('pipeline verify', 'pipeline verify --skip --reason "I have read it"')
    .option('--skip', 'vouch for the plan yourself; needs --reason')
    .option('--reason <text>', 'why verification is skipped, for the record')
    .option('--detach', 'work in the background');

  define(pipeline, 'accept [id]', load('accept'))
    .description("Turn a verified draft's proposals into tasks. Starts nothing")
    .examples('pipeline accept');

  const loop = define(new CliCommand().copyInheritedSettings(pipeline), 'ideation-loop <id>', load('loop'))
    .description('The background process that works on a draft')
    .examples('pipeline ideation-loop 3fa85f64');
  pipeline.addCommand(loop, { hidden: true });
}
