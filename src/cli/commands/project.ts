import { isReadOnly, type TaskType } from '../../contract/contract.ts';
import type { NotificationText } from '../../flows/runtime/notification.ts';
import type { HookCall } from '../../hooks/hook.ts';
import type { NotificationReport } from '../../notify/send.ts';
import type { InitOptions, InitReport } from '../../project/init.ts';
import type { UnacceptedSetting } from '../../runs/settings/accept.ts';
import type { ContractValidation } from '../../runs/validate.ts';
import { EXIT, type ExitCode, usageError } from '../../system/errors.ts';
import { displayPath } from '../../system/paths.ts';
import { listSome, oneLine, plural, printable, shellWord } from '../../system/text.ts';
import type { CommonInput } from '../define.ts';
import { present, print, printJson, reportError, tell, warn } from '../output.ts';
import { presentDiagnosis } from '../views/diagnosis.ts';
import { FAIL, labelled, PASS, wrapped } from '../views/style.ts';

/* The commands of groups/project.ts. Each imports its operation when it runs, so that it does not load the others' code. */

export async function init({ json, ...options }: CommonInput & InitOptions): Promise<void> {
  const { initProject } = await import('../../project/init.ts');
  const next =
    'Next: agentctl run "<goal>"\nOr write a contract: agentctl new "<title>" --scope <paths> --verify "<command>"';

  present(json, initProject(process.cwd(), options), initView);
  if (!json) tell(`\n${options.dryRun ? 'Dry run: nothing was written.' : next}`);
}

function initView({ files, agents, defaultWorker, notes, dryRun }: InitReport): string {
  const found = agents.map(({ name, path }) => oneLine(`${name} (${path})`));
  const tense = (action: string) => (dryRun && /created|updated/.test(action) ? `would be ${action}` : action);
  const describe = (action: string) => (action === 'kept' ? 'kept, since you have edited it' : tense(action));

  const summary = labelled([
    ['Files', files.map(({ path, action }) => oneLine(`${displayPath(path)} (${describe(action)})`))],
    ['Agents found', found.length > 0 ? found : 'none on PATH. Install one, or configure a `plain` worker'],
    ['Default', oneLine(defaultWorker ?? 'none yet')],
    ['Notes', notes.flatMap((note) => wrapped(note))],
  ]);
  const contents = files.flatMap(({ path, content }) =>
    content === undefined ? [] : printable(`--- ${displayPath(path)} ---\n${content}`),
  );
  return [...contents, summary].join('\n');
}

export async function mcp({ pipeline }: CommonInput & { pipeline?: boolean }): Promise<void> {
  const hint = 'Register it with `agentctl init --lead codex` or `--lead claude`.';
  if (process.stdin.isTTY) tell(`This is an MCP server, for an agent to start. ${hint}`);

  const { serve } = await import('../../mcp/server.ts');
  serve(pipeline ? (await import('../../mcp/pipeline/tools.ts')).PIPELINE_TOOLS : []);
}

export async function doctor({ json }: CommonInput): Promise<ExitCode> {
  const { diagnose } = await import('../../project/doctor.ts');
  return presentDiagnosis(await diagnose(process.cwd()), json);
}

export async function notify({ status, title, message, json }: CommonInput & NotificationText): Promise<ExitCode> {
  const { notify } = await import('../../flows/runtime/notification.ts');
  const { observeFlow } = await import('../waiting.ts');
  const delivery = await observeFlow((observer) => notify(process.cwd(), { status, title, message }, observer));

  present(json, delivery, deliveryView);
  if (delivery.failures.length === 0) return EXIT.ok;

  if (!json) tell('Check the address, key or command of each channel that failed, and repeat the command.');
  return EXIT.machine;
}

function deliveryView({ delivered, failures }: NotificationReport): string {
  return [
    ...delivered.map((channel) => `${PASS} ${channel}  delivered`),
    ...failures.map(({ channel, error }) => `${FAIL} ${channel}  ${error}`),
  ].join('\n');
}

interface NewInput extends CommonInput {
  title?: string;
  goal?: string;
  type: TaskType;
  phase: string;
  task?: string;
  scope?: string[];
  verify?: string[];
  worker?: string;
}

export async function newContract(input: NewInput): Promise<void> {
  const { title, type: taskType, phase, task, scope = [], verify = [], worker, json } = input;
  const { newContract } = await import('../../project/new-contract.ts');
  const goal = input.goal === '-' ? await (await import('../standard-input.ts')).readStandardInput() : input.goal;
  const request = { title, goal, taskType, phaseId: phase, taskId: task, scope, verify, worker };
  const { path, phaseId, taskId, dispatchId, checks, warnings } = newContract(process.cwd(), request);
  const shown = displayPath(path);

  warn(warnings);
  present(json, { contract: path, phaseId, taskId, dispatchId }, () => (process.stdout.isTTY ? shown : path));
  if (json) return;

  const commands = checks.map(({ command }) => `\`${oneLine(command)}\``).join(', ');
  if (verify.length === 0 && checks.length > 0) tell(`Its checks are the project's: ${commands}.`);
  if (scope.length === 0 && !isReadOnly(taskType))
    tell('Its scope is the whole project. Narrow that under "In Scope".');
  const todo = goal === undefined ? 'Fill in the goal and the criteria' : 'Read it over';
  tell(`${todo}, then: agentctl dispatch ${shellWord(shown)} --wait`);
}

type ValidateInput = CommonInput & { contracts: string[]; strict?: boolean; workspace?: string };

export async function validate({ contracts, strict, workspace, json }: ValidateInput): Promise<ExitCode> {
  const { findContracts } = await import('../../contract/find.ts');
  const { contractsFolderOf } = await import('../../project/config.ts');
  const { validateContract } = await import('../../runs/validate.ts');

  const patterns = contracts.length > 0 ? contracts : [contractsFolderOf(process.cwd())];
  const validations: ContractValidation[] = [];
  for (const { path } of await findContracts(patterns, process.cwd()))
    validations.push(await validateContract(path, { workspace }));

  const passes = ({ valid, warnings }: ContractValidation) => valid && !(strict && warnings.length > 0);
  const failed = validations.filter((validation) => !passes(validation));
  const message = `${plural(failed.length, 'contract')} with warnings.`;
  const strictError = usageError('CONTRACT_WARNINGS', message, 'Mend them, or leave out --strict.');
  const error = failed.find(({ error }) => error !== null)?.error ?? (failed.length > 0 ? strictError : undefined);

  if (json) {
    printJson({ valid: error === undefined, contracts: validations, error });
  } else {
    for (const validation of validations) printValidation(validation, passes(validation));
    if (error === strictError) reportError(error, false);
  }
  return error?.exitCode ?? EXIT.ok;
}

function printValidation({ contract, title, error, warnings }: ContractValidation, passes: boolean): void {
  const suffix = title === null ? '' : `  ${oneLine(title)}`;
  print(`${passes ? PASS : FAIL} ${oneLine(displayPath(contract), 1000)}${suffix}`);
  warn(warnings);
  if (error !== null) reportError(error, false);
}

export async function settingsList({ json }: CommonInput): Promise<void> {
  const { listUnacceptedSettings } = await import('../../runs/settings/accept.ts');
  const files = await listUnacceptedSettings();
  present(json, { files }, () => files.map(settingView).join('\n') || 'No change to settings waits to be accepted.');
}

export async function settingsAccept({ files, json }: CommonInput & { files: string[] }): Promise<void> {
  const { acceptSettings } = await import('../../runs/settings/accept.ts');
  present(json, { accepted: await acceptSettings(files) }, ({ accepted }) =>
    accepted.map((file) => `${oneLine(displayPath(file), 1000)} now counts as it is.`).join('\n'),
  );
}

function settingView({ file, runId, changed }: UnacceptedSetting): string {
  const details = changed.length > 0 ? `: ${listSome(changed)}` : '';
  return oneLine(`${displayPath(file)} was changed during run ${runId}${details}`, 2000);
}

/** Only for a call with a global flag before `hook`. bin/agentctl.js sends the usual call straight to the hook's own program. */
export async function hook(call: CommonInput & HookCall): Promise<void> {
  const { runHook } = await import('../../hooks/hook.ts');
  await runHook(call);
}
