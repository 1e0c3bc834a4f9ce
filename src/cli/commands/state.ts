import { readLeadState, updateLeadState } from '../../lead/state.ts';
import { statePointerIn, stateWorkspaceOf } from '../../lead/state-file.ts';
import { type LeadState, STATE_LISTS, type StateList } from '../../lead/state-format.ts';
import type { StateUpdate } from '../../lead/state-rules.ts';
import { EXIT, type ExitCode, usageError } from '../../system/errors.ts';
import { isFolder, realPath } from '../../system/paths.ts';
import { oneLine, printable } from '../../system/text.ts';
import type { CommonInput } from '../define.ts';
import { print, printJson, tell, warn } from '../output.ts';
import { labelled } from '../views/style.ts';

/** A list flag that is given no values arrives as `true`. */
interface Input extends CommonInput, Partial<Record<StateList, string[] | true>> {
  goal?: string;
  reset?: boolean;
  workspace?: string;
  pointer?: boolean;
}

export async function run(input: Input): Promise<ExitCode> {
  const workspace = workspaceOf(input);

  if (input.pointer) {
    const pointer = statePointerIn(workspace);
    if (input.json) printJson({ stateFile: pointer });
    else if (pointer !== null) print(printable(pointer));
    return EXIT.ok;
  }

  const update = updateIn(input);
  const isUpdate = Object.values(update).some((value) => value !== undefined);
  const { state, stateFile, warnings } = await (isUpdate
    ? updateLeadState(workspace, update)
    : readLeadState(workspace));

  warn(warnings);
  if (input.json) printJson({ ...state, stateFile });
  else if (stateFile !== null) print(stateView(state));
  else tell(`No state is saved for ${workspace}. Start one with \`agentctl state --goal "<goal>"\`.`);
  return EXIT.ok;
}

function workspaceOf({ workspace }: Input): string {
  if (workspace === undefined) return stateWorkspaceOf(process.cwd());
  if (isFolder(workspace)) return realPath(workspace);
  throw usageError('USAGE', `--workspace ${workspace} is not a folder.`, 'Check the path.');
}

function updateIn(input: Input): StateUpdate {
  const update: StateUpdate = { goal: input.goal, reset: input.reset };
  for (const list of STATE_LISTS) {
    const items = input[list];
    update[list] = items === true ? [] : items;
  }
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
