import { type Command, Option } from 'commander';
import { define, loaderOf, repeatable, wholeNumber } from '../define.ts';
import { addActionCommands } from './pipeline-actions.ts';
import { addEventCommands } from './pipeline-events.ts';
import { addIdeationCommands } from './pipeline-ideation.ts';
import { withBudget } from './tasks.ts';

const load = loaderOf(() => import('../commands/pipeline.ts'));

export function addPipelineCommands(program: Command): void {
  const pipeline = program
    .command('pipeline')
    .description('Take a plan through execution, QA, review and merge, many tasks at once')
    .addHelpText('after', '\nExample:\n  agentctl pipeline add contracts/ && agentctl pipeline run');

  addPlanCommands(pipeline.commandsGroup('Getting a plan:'));
  addIdeationCommands(pipeline);
  addWatchCommands(pipeline.commandsGroup('Running and watching:'));
  addEventCommands(pipeline);
  addActionCommands(pipeline.commandsGroup('Deciding:'));
}

function addPlanCommands(pipeline: Command): void {
  define(pipeline, {
    usage: 'add <contracts...>',
    summary: 'Schedule contracts by their depends_on, with no model call. Starts nothing',
    examples: ['pipeline add contracts/', 'pipeline add contracts/search__*.pending.md --title "Search"'],
    load: load('add'),
  })
    .option('--plan <id>', 'add them to this plan (default: the latest that is under way, else a new one)')
    .addOption(new Option('--new-plan', 'start a new plan').conflicts('plan'))
    .addOption(new Option('--title <text>', 'start a new plan with this title').conflicts('plan'));

  define(pipeline, {
    usage: 'append <task>',
    summary: 'Add a task to an open plan, by its title or as a contract',
    examples: ['pipeline append "Document the export" --scope docs --criterion "Has an example" --depends-on export'],
    load: load('append'),
  })
    .option('--plan <id>', "the plan (default: the project's latest)")
    .option('--step <text>', 'one thing to do; repeatable', repeatable)
    .option('--criterion <text>', 'one acceptance criterion; repeatable', repeatable)
    .option('--scope <paths...>', 'what it may change (default: everything)')
    .option('--verify <command>', 'a check; repeatable (default: those of what is merged)', repeatable)
    .option('--depends-on <tasks...>', 'the tasks that must be merged first')
    .option('--worker <name>', 'the agent to use')
    .option('--reason <text>', 'why, for the record');

  define(pipeline, {
    usage: 'register [folder]',
    summary: 'Make a project known, so that a planner can give it tasks',
    examples: ['pipeline register ../api --name api'],
    load: load('register'),
  }).option('--name <name>', "what to call it (default: its folder's name)");
}

function addWatchCommands(pipeline: Command): void {
  const run = define(pipeline, {
    usage: 'run',
    summary:
      'Schedule until nothing can move. Exit 0: delivered; 3: a decision is needed; 1: only failures are left; 124: at the budget',
    examples: ['pipeline run', 'pipeline run --detach'],
    load: load('run'),
  })
    .option('--detach', 'run in the background')
    .addOption(new Option('--woken').hideHelp());
  withBudget(run, 'the work under way');

  define(pipeline, {
    usage: 'status',
    summary: 'List the tasks of the plans under way, or of the latest',
    examples: ['pipeline status', 'pipeline status --all --json'],
    load: load('status'),
  })
    .option('--plan <id>', 'only this plan')
    .option('--all', 'every plan of the project');

  define(pipeline, {
    usage: 'attention',
    summary: 'List what waits for a decision',
    examples: ['pipeline attention --all-projects'],
    load: load('attention'),
  }).option('--all-projects', 'in every project');

  define(pipeline, {
    usage: 'show <task>',
    summary: 'Show a task: why it is where it is, its review, runs and notes',
    examples: ['pipeline show export'],
    load: load('show'),
  });

  define(pipeline, {
    usage: 'diff <task>',
    summary: "Print a task's change against the plan's branch",
    examples: ['pipeline diff export'],
    load: load('diff'),
  });

  define(pipeline, {
    usage: 'capacity [n]',
    summary: 'Show how many tasks may be active, or set that at once. 0 starts no more',
    examples: ['pipeline capacity', 'pipeline capacity 0 --reason "Out of quota"'],
    load: load('capacity'),
  })
    .option('--reset', 'go back to pipeline.concurrency')
    .option('--reason <text>', 'why, for the record')
    .registeredArguments[0]?.argParser(wholeNumber);
}
