import { Option } from 'commander';
import { type CliCommand, define, loaderOf, repeatable, wholeNumber } from '../define.ts';
import { addActionCommands } from './pipeline-actions.ts';
import { addEventCommands } from './pipeline-events.ts';
import { addIdeationCommands } from './pipeline-ideation.ts';

const load = loaderOf(() => import('../commands/pipeline.ts'));

export function addPipelineCommands(program: CliCommand): void {
  const pipeline = program
    .command('pipeline')
    .description('Take a plan through execution, QA, review and merge, many tasks at once')
    .examples('pipeline add contracts/ && agentctl pipeline run');

  addPlanCommands(pipeline.commandsGroup('Getting a plan:'));
  addIdeationCommands(pipeline);
  addWatchCommands(pipeline.commandsGroup('Running and watching:'));
  addEventCommands(pipeline);
  addActionCommands(pipeline.commandsGroup('Deciding:'));
}

function addPlanCommands(pipeline: CliCommand): void {
  define(pipeline, 'add <contracts...>', load('add'))
    .description('Schedule contracts by their depends_on, or a task list, with no model call. Starts nothing')
    .examples(
      'pipeline add contracts/',
      'pipeline add contracts/search__*.pending.md --title "Search"',
      'pipeline add specs/001-loans --verify "npm test"',
    )
    .option('--plan <id>', 'add them to this plan (default: the latest that is under way, else a new one)')
    .addOption(new Option('--new-plan', 'start a new plan').conflicts('plan'))
    .addOption(new Option('--title <text>', 'start a new plan with this title').conflicts('plan'))
    .listOptions()
    .option('--out <dir>', "keep the list's new contracts in this folder (default: none is kept)");

  define(pipeline, 'append <task>', load('append'))
    .description('Add a task to an open plan, by its title or as a contract')
    .examples('pipeline append "Document the export" --scope docs --criterion "Has an example" --depends-on export')
    .option('--plan <id>', "the plan (default: the project's latest)")
    .option('--step <text>', 'one thing to do; repeatable', repeatable)
    .option('--criterion <text>', 'one acceptance criterion; repeatable', repeatable)
    .option('--scope <paths...>', 'what it may change (default: everything)')
    .option('--verify <command>', 'a check; repeatable (default: those of what is merged)', repeatable)
    .option('--depends-on <tasks...>', 'the tasks that must be merged first')
    .option('--worker <name>', 'the agent to use')
    .option('--reason <text>', 'why, for the record');

  define(pipeline, 'register [folder]', load('register'))
    .description('Make a project known, so that a planner can give it tasks')
    .examples('pipeline register ../api --name api')
    .option('--name <name>', "what to call it (default: its folder's name)");
}

function withLandingOptions(command: CliCommand): CliCommand {
  return command
    .option('--pr', 'push a finished plan and open a pull request with gh, instead of merging it')
    .option('--no-pr', 'open none, whatever an earlier command or the configuration said')
    .option('--squash', 'land a plan as one commit')
    .option('--no-squash', 'land it with all its commits');
}

function addWatchCommands(pipeline: CliCommand): void {
  const run = define(pipeline, 'run', load('run'))
    .description(
      'Schedule until nothing can move. Exit 0: delivered; 3: a decision is needed; 1: only failures are left; 124: at the budget',
    )
    .examples('pipeline run', 'pipeline run --detach', 'pipeline run --pr --squash')
    .option('--detach', 'run in the background');
  withLandingOptions(run).addOption(new Option('--woken').hideHelp()).budgetOptions('the work under way');

  const land = define(pipeline, 'land <plan>', load('land'))
    .description('Land what a partial plan has merged, or try a refused landing again. Exit 0: landed; 3: it waits')
    .examples('pipeline land 3fa85f64', 'pipeline land 3fa85f64 --pr --reason "The export can wait"');
  withLandingOptions(land).option('--reason <text>', 'why, for the record').byOption();

  define(pipeline, 'status', load('status'))
    .description('List the tasks of the plans under way, or of the latest')
    .examples('pipeline status', 'pipeline status --all --json')
    .option('--plan <id>', 'only this plan')
    .option('--all', 'every plan of the project');

  define(pipeline, 'attention', load('attention'))
    .description('List what waits for a decision')
    .examples('pipeline attention --all-projects')
    .option('--all-projects', 'in every project');

  define(pipeline, 'show <task>', load('show'))
    .description('Show a task: why it is where it is, its review, runs and notes')
    .examples('pipeline show export');

  define(pipeline, 'diff <task>', load('diff'))
    .description("Print a task's change against the plan's branch")
    .examples('pipeline diff export');

  define(pipeline, 'capacity [n]', load('capacity'))
    .description('Show how many tasks may be active, or set that at once. 0 starts no more')
    .examples('pipeline capacity', 'pipeline capacity 0 --reason "Out of quota"')
    .option('--reset', 'go back to pipeline.concurrency')
    .option('--reason <text>', 'why, for the record')
    .registeredArguments[0]?.argParser(wholeNumber);
}
