import { Argument } from 'commander';
import { TASK_TYPES } from '../../contract/contract.ts';
import { LEADS } from '../../project/lead-setup/leads.ts';
import { HOOK_EVENTS } from '../../workers/hook-settings.ts';
import { type CliCommand, define, loaderOf, oneOf, repeatable } from '../define.ts';

const load = loaderOf(() => import('../commands/project.ts'));

export function addProjectCommands(program: CliCommand): void {
  program.commandsGroup('Set up:');

  define(program, 'demo', () => import('../commands/demo.ts'))
    .description('See a false claim caught and a fix verified, on a temporary project. Needs no account')
    .examples('demo', 'demo --keep')
    .option('--keep', 'keep the temporary folder, and say where it is');

  define(program, 'init', load('init'))
    .description('Write the configuration and git rules, and say which agents are installed')
    .examples('init', 'init --lead codex --hooks --worker claude')
    .option('--worker <name>', 'the default worker of a new configuration')
    .option('--lead <agent>', `register the MCP server and install the skill for ${LEADS.join(' or ')}`, oneOf(LEADS))
    .option('--hooks', 'also register the guard hooks')
    .option('--user', "set the lead up in the user's own settings, for every project")
    .option('--dry-run', 'show what would be written');

  define(program, 'mcp', load('mcp'))
    .description('Serve the Model Context Protocol on standard input and output')
    .examples('mcp', 'mcp --pipeline')
    .option('--pipeline', "add the pipeline's v1_ tools");

  define(program, 'doctor', load('doctor'))
    .description('Check the machine, the configuration and each agent, without a model call')
    .examples('doctor');

  define(program, 'notify', load('notify'))
    .description('Send one notification through every channel that is set')
    .examples('notify --status done --title "Done: shop" --message "The migration has finished."')
    .requiredOption('--status <status>', 'done, blocked or stopped', oneOf(['done', 'blocked', 'stopped']))
    .requiredOption('--title <text>', 'one line; ServerChan shows its first 32 characters')
    .requiredOption('--message <text>', 'Markdown; its first line is the short form');

  define(program, 'new [title]', load('newContract'))
    .description('Write a contract from a template, and print its path')
    .examples('new "Reject expired tokens" --scope src/auth test/auth --verify "npm test"', 'new --goal - < request.md')
    .option('--goal <text>', 'what is to be done, or - to read it from standard input. It can stand in for the title')
    .option('--type <type>', TASK_TYPES.join(', '), oneOf(TASK_TYPES), 'implementation')
    .option('--scope <paths...>', 'files, folders or globs that may change (default: all)')
    .option('--verify <command>', "a check; repeat the flag for more (default: the project's checks)", repeatable)
    .option('--phase <id>', 'the phase that the task belongs to', 'main')
    .option('--task <id>', 'the task id (default: made from the title)')
    .option('--worker <name>', 'the agent to use');

  define(program, 'import <path>', () => import('../commands/import.ts'))
    .description('Write contracts from a task list: Spec Kit, Kiro, OpenSpec, Task Master, Backlog.md, Ralph or beads')
    .examples('import specs/001-loans --dry-run', 'import .taskmaster --verify "npm test"')
    .option('--dry-run', 'show what was understood, and write nothing')
    .listOptions()
    .option('--out <dir>', "the folder for the contracts (default: the list's name, in contractsDir)");

  define(program, 'validate [contracts...]', load('validate'))
    .description("Check contracts without starting them (default: the project's own)")
    .examples('validate', 'validate contracts/ --strict')
    .option('--strict', 'treat warnings as errors')
    .option('--workspace <dir>', 'the folder that the contracts would work in');

  addSettingsGroup(program);

  define(program, 'completion', () => import('../commands/completion.ts'))
    .description('Print the script that completes commands, flags and task names in your shell')
    .examples('completion bash >> ~/.bashrc', 'completion fish > ~/.config/fish/completions/agentctl.fish')
    .addArgument(new Argument('<shell>', 'the shell').choices(['bash', 'zsh', 'fish', 'powershell']));

  program
    .command('__complete', { hidden: true })
    .action(async () => (await import('../commands/completion.ts')).printCompletions(program));

  define(program, 'hook', load('hook'))
    .description("Answer a coding agent's hook call, which is JSON on standard input")
    .examples('hook pre-tool-use < call.json')
    .addArgument(new Argument('<event>', 'what the agent is about to do').choices(HOOK_EVENTS))
    .option('--home <dir>', "agentctl's home (default: AGENTCTL_HOME)")
    .option('--run <id>', 'the run that this hook was activated for');
}

function addSettingsGroup(program: CliCommand): void {
  const settings = program
    .command('settings')
    .description('List or accept settings that were changed during a run')
    .examples('settings accept agentctl.config.json');

  define(settings, 'list', load('settingsList'))
    .description('List the files whose changes do not count yet')
    .examples('settings list');

  define(settings, 'accept <files...>', load('settingsAccept'))
    .description('Let these files count as they are now. For a person to decide')
    .examples('settings accept agentctl.config.json');
}
