import path from 'node:path';
import { CONFIG_FILE, type Config } from '../../config/config.ts';
import type { Contract } from '../../contract/contract.ts';
import { isContractPath } from '../../contract/names.ts';
import { compileScope, pathMatcher } from '../../contract/scope.ts';
import type { Command } from '../../shell/commands.ts';
import type { Edit } from '../../shell/edits.ts';
import { pathOf } from '../../shell/expand-paths.ts';
import { asGitCommand, changesNothing, type GitCommand, pathsRewrittenBy } from '../../shell/git.ts';
import { readArguments } from '../../shell/options.ts';
import { LEAD_FOLDER } from '../../snapshot/special-files.ts';
import { isWithin, realPath, relativePath } from '../../system/paths.ts';
import { oneLine } from '../../system/text.ts';
import { testFileMatcher } from '../../verdict/path-rules.ts';
import type { ToolEffects } from '../tool-call.ts';
import { OUTPUT_FOLDER } from '../worker/destructive.ts';
import { buildsOrTests, isAgentctl, startsWorker } from './programs.ts';

const LEADS_OWN = [CONFIG_FILE, LEAD_FOLDER, '.claude', '.codex', '.agents', '.mcp.json'];
const HISTORY_COMMANDS = ['commit', 'reset', 'clean', 'restore'];
const ONLY_MENTIONS = /^(echo|printf|ls)$/;

const READS_LEDGER = "The ledger is agentctl's own. Use `agentctl status` or `agentctl task show <task>`.";
const CHECKS_AS_PERSON =
  "`takeover --check` is for a person's own edits. In a takeover, dispatch the drafts of `agentctl takeover <task> --brief`; before one, use `agentctl recheck`.";

const CONTINUES_AS_PERSON = "`continue` is a person's follow-up. Use `agentctl retry` with a --note, or ask the user.";

export interface LeadContext {
  config: Config;
  tasks: OpenTask[];
  ledgerFile: string;
  env: NodeJS.ProcessEnv;
}

/** A task that changes files, and is neither accepted nor closed. */
export interface OpenTask {
  name: string;
  isInTakeover: boolean;
  /** Its id in the pipeline, if it has one. */
  pipelineId: string | null;
  workspace: string;
  tree: string;
  /** The one that set its scope and checks. */
  contract: Contract;
}

/** Why the lead may not do this while these tasks are open, or null. */
export function objectionToLead({ commands, edits, reads }: ToolEffects, context: LeadContext): string | null {
  const objections = [
    ...commands.map((command) => objectionToCommand(command, context)),
    ...edits.map((edit) => objectionToEdit(edit, context)),
    reads.some((file) => isLedger(file, context.ledgerFile)) ? READS_LEDGER : null,
  ];
  return objections.find(Boolean) ?? null;
}

function objectionToEdit({ file: absolute, isInNamedFolder }: Edit, { tasks, config }: LeadContext): string | null {
  const isOwn = pathMatcher([...LEADS_OWN, config.contractsDir].filter((entry) => entry !== '.'));
  const views = tasks
    .filter(({ workspace }) => isWithin(workspace, absolute))
    .map((task) => ({ task, file: relativePath(task.workspace, absolute) }))
    .filter(({ file }) => !isOwn(file) && !isContractPath(file))
    .filter(({ file }) => !(isInNamedFolder && OUTPUT_FOLDER.test(file.split('/')[0] ?? '')));

  const isTest = testFileMatcher({ config });
  const test = views.find(({ file }) => isTest(file));
  if (test) return deny(test.task, 'test', `${oneLine(test.file)} is a test, and the lead writes none:`);

  const owners = views.filter(({ task, file }) => isSourceOf(task, file));
  const [first] = owners;
  if (first === undefined || owners.some(({ task }) => task.isInTakeover)) return null;
  return deny(first.task, 'source', `${oneLine(first.file)} is the worker's to edit,`);
}

/** A task with no scope holds the whole workspace, which must leave the lead somewhere to write a report. */
function isSourceOf({ contract }: OpenTask, file: string): boolean {
  return compileScope(contract).allows(file) && (contract.scope.length > 0 || !/\.md$/i.test(file));
}

function objectionToCommand(command: Command, { tasks, config, ledgerFile }: LeadContext): string | null {
  if (isAgentctl(command)) return actsAsPerson(command);
  if (touchesLedger(command, ledgerFile)) return READS_LEDGER;
  if (startsWorker(command, config)) return 'Only agentctl starts a worker. Write a contract, and dispatch it.';

  const git = asGitCommand(command);
  const { cwd } = git ?? command;
  const here = tasks.filter(({ tree }) => cwd === null || isWithin(tree, realPath(cwd)));

  if (git !== null) {
    if (here[0] === undefined || !disturbsWork(git)) return null;
    return deny(here[0], 'git', `\`git ${git.subcommand}\` would disturb work that is under review.`);
  }

  const task = here.find(({ contract }) => buildsOrTests(command, contract.checks));
  return task ? deny(task, 'check', 'The lead runs no build or test:') : null;
}

/** These commands would lift the lead's rules or its cap. */
function actsAsPerson({ program, args }: Command): string | null {
  const name = readArguments(args, { valued: '-C' }).operands[program === 'node' ? 1 : 0];
  if (name === 'continue') return CONTINUES_AS_PERSON;
  return name === 'takeover' && args.includes('--check') ? CHECKS_AS_PERSON : null;
}

function disturbsWork(git: GitCommand): boolean {
  const { subcommand, has, operands } = git;
  if (changesNothing(git)) return false;

  if (subcommand === 'checkout') return has('-f', '--force') || pathsRewrittenBy(git).length > 0;
  if (subcommand === 'switch') return has('-f', '--force', '--discard-changes');
  if (subcommand === 'stash') return !/^(list|show|create)$/.test(operands[0] ?? '');
  return HISTORY_COMMANDS.includes(subcommand);
}

function touchesLedger({ program, args, redirections, input, cwd }: Command, ledgerFile: string): boolean {
  if (ONLY_MENTIONS.test(program)) return false;

  const words = [...args, ...redirections.map(({ target }) => target)];
  const named = words.filter((word) => word.includes('ledger')).map((word) => pathOf(word, cwd));
  const isInScript = program !== 'cat' && [...args, input ?? ''].some((text) => text.includes(ledgerFile));
  return isInScript || named.some((file) => file !== null && isLedger(file, ledgerFile));
}

/** With its journal files, and a glob such as `ledger.*`. */
function isLedger(file: string, ledgerFile: string): boolean {
  if (!path.basename(file).startsWith('ledger')) return false;
  return realPath(path.dirname(file)) === realPath(path.dirname(ledgerFile));
}

/** What the lead is to do instead of each thing that it is denied, and for how long. */
type Advice = Record<'source' | 'test' | 'check' | 'git' | 'until', string>;

function deny({ name, pipelineId }: OpenTask, denied: Exclude<keyof Advice, 'until'>, reason: string): string {
  const advice = pipelineId === null ? forPlainRuns(name) : inPipeline(pipelineId);
  return `${reason} ${advice[denied]} ${advice.until}`;
}

function forPlainRuns(name: string): Advice {
  return {
    source: 'except in a takeover: use `agentctl retry` with a --note.',
    test: 'dispatch a testing contract.',
    check: 'dispatch a validation contract.',
    git: '`agentctl undo <run>` takes a run back.',
    until: `This holds until the task ${name} is accepted or closed.`,
  };
}

function inPipeline(id: string): Advice {
  const askForChanges = `at its review, use \`agentctl pipeline request-changes ${id} "<what to change>"\`.`;

  return {
    source: `not the lead's: ${askForChanges}`,
    test: askForChanges,
    check: `the pipeline runs the checks, and \`agentctl pipeline show ${id}\` lists those runs.`,
    git: `The pipeline commits it, and \`agentctl pipeline cancel ${id}\` gives it up.`,
    until: `This holds until task-${id} is merged or has ended.`,
  };
}
