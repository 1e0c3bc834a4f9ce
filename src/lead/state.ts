import path from 'node:path';
import { keepOutOfCommits } from '../git/keep-out.ts';
import { locate } from '../git/locate.ts';
import { readBranch, readHead } from '../git/repository.ts';
import { refuseIfNested } from '../runs/nesting.ts';
import { LEAD_FILES, LEAD_FOLDER } from '../snapshot/lead-files.ts';
import { timestamp } from '../system/clock.ts';
import { type Notice, noticesFrom, refusal } from '../system/errors.ts';
import { displayPath, realPath } from '../system/paths.ts';
import { oneLine } from '../system/text.ts';
import { type JsonStyle, readUserJson, writeUserJson } from '../system/user-json.ts';
import { stateFileIn } from './state-file.ts';
import { type LeadState, type SavedState, understandState } from './state-format.ts';
import { withStateLock } from './state-lock.ts';
import { isMalformed, setAside } from './state-malformed.ts';
import { applyUpdate, type Position, type StateUpdate, stateAt } from './state-rules.ts';

export interface StateReport {
  state: LeadState;
  /** Null while nothing has been saved. */
  stateFile: string | null;
  warnings: Notice[];
}

/** Writes nothing, not even to migrate an old file. */
export async function readLeadState(folder: string): Promise<StateReport> {
  const position = await positionOf(folder);
  const { state, style } = load(position);
  return { state, stateFile: style === undefined ? null : stateFileIn(position.workspace), warnings: [] };
}

export async function updateLeadState(folder: string, update: StateUpdate): Promise<StateReport> {
  refuseIfNested("write the lead's state");
  const position = await positionOf(folder);
  const stateFile = stateFileIn(position.workspace);

  const prepare = () => {
    const isAbandoned = update.reset === true && isMalformed(stateFile);
    const { state, style } = isAbandoned
      ? { state: stateAt({}, position), style: undefined }
      : load(position, update.reset);
    return { state: applyUpdate(state, update, timestamp()), style, isAbandoned };
  };

  // A refusal comes before the folder and its lock are made, so that it leaves no trace.
  prepare();
  const { state, notices } = withStateLock(position.workspace, () => {
    const next = prepare();
    const notices = next.isAbandoned ? [setAside(stateFile)] : [];
    writeUserJson(stateFile, next.state, next.style);
    return { state: next.state, notices };
  });
  return { state, stateFile, warnings: [...notices, ...(await warningsAbout(state))] };
}

async function positionOf(folder: string): Promise<Position> {
  const workspace = realPath(folder);
  const { git } = locate(workspace);
  return { workspace, git: git && { branch: await readBranch(workspace), head: await readHead(workspace) } };
}

function load(position: Position, isReset = false): { state: LeadState; style: JsonStyle | undefined } {
  const file = stateFileIn(position.workspace);
  const json = readUserJson(file);
  const saved = json === undefined ? {} : understandState(json.value, file);

  if (!isReset) refuseIfForeign(saved, position.workspace);
  return { state: stateAt(saved, position), style: json?.style };
}

function refuseIfForeign({ workspace: saved }: SavedState, workspace: string): void {
  if (saved === undefined || (path.isAbsolute(saved) && realPath(saved) === workspace)) return;

  throw refusal(
    'WORKSPACE_MISMATCH',
    `${displayPath(stateFileIn(workspace))} was saved for the workspace ${oneLine(saved, 1000)}, not for ${workspace}.`,
    'If the project has moved, correct "workspace" in the file. Otherwise start again with `agentctl state --reset --goal "<goal>"`.',
  );
}

async function warningsAbout({ workspace, goal }: LeadState): Promise<Notice[]> {
  const { git } = locate(workspace);
  const exposed = git === null ? [] : await keepOutOfCommits(workspace, LEAD_FOLDER, git);
  const file = `${LEAD_FOLDER}/${LEAD_FILES.state}`;

  return noticesFrom({
    NO_GOAL: goal === '' && 'The state has no goal. Set one with `agentctl state --goal "<goal>"`.',
    STATE_NOT_IGNORED:
      exposed.includes(file) &&
      `Git would commit ${file}. Run \`git rm --cached ${file}\` if it is tracked, and have git ignore it.`,
  });
}
