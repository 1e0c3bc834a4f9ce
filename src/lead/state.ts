import fs from 'node:fs';
import path from 'node:path';
import { keepOutOfCommits } from '../git/config.ts';
import { locate } from '../git/locate.ts';
import { readBranch, readHead } from '../git/repository.ts';
import { refuseIfNested } from '../runs/nesting.ts';
import { LEAD_FILES, LEAD_FOLDER } from '../snapshot/special-files.ts';
import { timestamp } from '../system/clock.ts';
import { decodeAsSaved } from '../system/decode.ts';
import { AgentctlError, orUndefined, refusal, type Warning, warningsFrom } from '../system/errors.ts';
import { newId } from '../system/id.ts';
import { displayPath, realPath } from '../system/paths.ts';
import { oneLine } from '../system/text.ts';
import { type JsonStyle, readUserJson, writeUserJson } from '../system/user-json.ts';
import { stateFileIn } from './state-file.ts';
import { withStateLock } from './state-lock.ts';
import {
  applyUpdate,
  currentState,
  type LeadState,
  parseState,
  type StateUpdate,
  type WorkspaceStatus,
} from './state-rules.ts';

export interface StateReport {
  state: LeadState;
  /** Null while nothing has been saved. */
  stateFile: string | null;
  warnings: Warning[];
}

/** Writes nothing, not even to migrate an old file. */
export async function readLeadState(folder: string): Promise<StateReport> {
  const status = await statusOf(folder);
  const { state, style } = load(status);
  return { state, stateFile: style === undefined ? null : stateFileIn(status.workspace), warnings: [] };
}

export async function updateLeadState(folder: string, update: StateUpdate): Promise<StateReport> {
  refuseIfNested("write the lead's state");
  const status = await statusOf(folder);
  const stateFile = stateFileIn(status.workspace);

  const prepare = () => {
    const replacesMalformed = update.reset === true && isMalformed(stateFile);
    const { state, style } = replacesMalformed
      ? { state: currentState({}, status), style: undefined }
      : load(status, update.reset);
    return { state: applyUpdate(state, update, timestamp()), style, replacesMalformed };
  };

  // A refusal comes before the folder and its lock are made, so that it leaves no trace.
  prepare();
  const { state, warnings } = withStateLock(status.workspace, () => {
    const { state, style, replacesMalformed } = prepare();
    const warnings = replacesMalformed ? [moveAside(stateFile)] : [];
    writeUserJson(stateFile, state, style);
    return { state, warnings };
  });
  return { state, stateFile, warnings: [...warnings, ...(await warningsAbout(state))] };
}

async function statusOf(folder: string): Promise<WorkspaceStatus> {
  const workspace = realPath(folder);
  const { git } = locate(workspace);
  return { workspace, git: git && { branch: await readBranch(workspace), head: await readHead(workspace) } };
}

function load(status: WorkspaceStatus, isReset = false): { state: LeadState; style: JsonStyle | undefined } {
  const file = stateFileIn(status.workspace);
  const json = readUserJson(file);
  const saved = json === undefined ? {} : parseState(json.value, file);

  if (!isReset) refuseOtherWorkspace(saved.workspace, status.workspace);
  return { state: currentState(saved, status), style: json?.style };
}

function refuseOtherWorkspace(saved: string | undefined, workspace: string): void {
  if (saved === undefined || (path.isAbsolute(saved) && realPath(saved) === workspace)) return;

  throw refusal(
    'WORKSPACE_MISMATCH',
    `${displayPath(stateFileIn(workspace))} was saved for the workspace ${oneLine(saved, 1000)}, not for ${workspace}.`,
    'If the project has moved, correct "workspace" in the file. Otherwise start again with `agentctl state --reset --goal "<goal>"`.',
  );
}

async function warningsAbout({ workspace, goal }: LeadState): Promise<Warning[]> {
  const { git } = locate(workspace);
  const exposed = git === null ? [] : await keepOutOfCommits(workspace, LEAD_FOLDER, git);
  const file = `${LEAD_FOLDER}/${LEAD_FILES.state}`;

  return warningsFrom({
    NO_GOAL: goal === '' && 'The state has no goal. Set one with `agentctl state --goal "<goal>"`.',
    STATE_NOT_IGNORED:
      exposed.includes(file) &&
      `Git would commit ${file}. Run \`git rm --cached ${file}\` if it is tracked, and have git ignore it.`,
  });
}

/** Whether the file is no JSON at all. Valid JSON that is refused, as for a repeated key, may be another tool's. */
function isMalformed(file: string): boolean {
  try {
    readUserJson(file);
    return false;
  } catch (error) {
    if (!(error instanceof AgentctlError) || error.code !== 'JSON_INVALID') throw error;
    const { text } = decodeAsSaved(fs.readFileSync(file), file);
    return orUndefined(() => JSON.parse(text.trim())) === undefined;
  }
}

/** If the file is a symbolic link, its target is moved and the link stays. */
function moveAside(file: string): Warning {
  const target = realPath(file);
  const aside = `${target}.invalid-${newId().slice(0, 8)}`;
  fs.renameSync(target, aside);
  const message = `${displayPath(file)} was not valid JSON, and is kept as ${displayPath(aside)}.`;
  return { code: 'STATE_SET_ASIDE', message };
}
