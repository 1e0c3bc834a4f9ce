import { type LeadState, STATE_LISTS, type StateList, type StateUpdate } from '../../lead/state-rules.ts';
import { usageError } from '../../system/errors.ts';
import { isFolder, realPath } from '../../system/paths.ts';
import { oneLine, printable } from '../../system/text.ts';
import type { CommonInput, RunInput } from '../define.ts';
import { present, print, printJson, tell, warn } from '../output.ts';
import { labelled } from '../views/style.ts';

/* The commands of groups/lead.ts. Each imports its operation when it runs, so that it does not load the others' code. */

/** A list flag that is given no values arrives as `true`. */
interface StateInput extends CommonInput, Partial<Record<StateList, string[] | true>> {
  goal?: string;
  reset?: boolean;
  workspace?: string;
  pointer?: boolean;
}

export async function state(input: StateInput): Promise<void> {
  const { workspace: named, pointer, json } = input;
  if (named !== undefined && !isFolder(named))
    throw usageError('USAGE', `--workspace ${named} is not a folder.`, 'Check the path.');

  const { statePointerIn, stateWorkspaceOf } = await import('../../lead/state-file.ts');
  const workspace = named === undefined ? stateWorkspaceOf(process.cwd()) : realPath(named);
  if (pointer) {
    const stateFile = statePointerIn(workspace);
    if (json) printJson({ stateFile });
    else if (stateFile !== null) print(printable(stateFile));
    return;
  }

  const { readLeadState, updateLeadState } = await import('../../lead/state.ts');
  const update = updateIn(input);
  const isUpdate = Object.values(update).some((value) => value !== undefined);
  const outcome = isUpdate ? updateLeadState(workspace, update) : readLeadState(workspace);
  const { state, stateFile, warnings } = await outcome;

  warn(warnings);
  if (json || stateFile !== null) present(json, { ...state, stateFile }, stateView);
  else tell(`No state is saved for ${workspace}. Start one with \`agentctl state --goal "<goal>"\`.`);
}

function updateIn(input: StateInput): StateUpdate {
  const update: StateUpdate = { goal: input.goal, reset: input.reset };
  for (const list of STATE_LISTS) update[list] = input[list] === true ? [] : input[list];
  return update;
}

function stateView(state: LeadState): string {
  const whole = (text: string) => oneLine(text, text.length);
  const items = (list: StateList) => state[list].map((item) => `- ${whole(item)}`);

  return labelled([
    ['Goal', whole(state.goal) || 'none yet'],
    ['Workspace', printable(state.workspace)],
    ['Git', whole([state.branch, state.head?.slice(0, 12)].filter(Boolean).join(' at '))],
    ['Decisions', items('decisions')],
    ['Changed', items('changed')],
    ['Verified', items('verified')],
    ['Stale', state.verificationStale && 'HEAD has moved since this was verified. Verify again, then set --verified.'],
    ['Open', items('open')],
    ['Risks', items('risks')],
    ['Updated', state.updatedAt && whole(state.updatedAt)],
  ]);
}

export async function handoff({ run, json }: RunInput): Promise<void> {
  const { handoffOf } = await import('../../lead/handoff.ts');
  present(json, await handoffOf(run), ({ text }) => text);
}

export async function ui({ port: asked = 0, json }: CommonInput & { port?: number }): Promise<void> {
  const { openBoard } = await import('../../board/server.ts');
  const { url, port, close } = await openBoard(asked);
  const interrupted = new Promise((resolve) => process.once('SIGINT', resolve).once('SIGTERM', resolve));

  present(json, { url, port }, () => url);
  if (!json) tell('Whoever has this URL can decide as you. Ctrl-C ends the board, and runs go on.');

  await interrupted;
  await close();
}
