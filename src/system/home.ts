import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { hasErrorCode, machineError, messageOf, orUndefined, toAgentctlError, usageError } from './errors.ts';
import { isWithin, realPath } from './paths.ts';

/** Where agentctl keeps the ledger, snapshots and its own copy of every run. */
export function homePath(...parts: string[]): string {
  return path.resolve(process.env.AGENTCTL_HOME || path.join(stateFolder(), 'agentctl'), ...parts);
}

/** For a path with its links resolved. */
export function isInHome(file: string): boolean {
  return isWithin(realPath(homePath()), file);
}

export function userConfigFolder(): string {
  const { XDG_CONFIG_HOME, APPDATA } = process.env;
  const base = XDG_CONFIG_HOME || (process.platform === 'win32' && APPDATA) || path.join(os.homedir(), '.config');
  return path.join(base, 'agentctl');
}

/** Creates the home if need be, and makes sure that only its owner can read it. */
export function prepareHome(): void {
  const home = homePath();
  try {
    fs.mkdirSync(home, { recursive: true, mode: 0o700 });
    fs.accessSync(home, fs.constants.W_OK);
    if (process.platform !== 'win32' && isOpenToOthers(fs.statSync(home))) fs.chmodSync(home, 0o700);
  } catch (error) {
    throw hasErrorCode(error, 'ENAMETOOLONG') ? toAgentctlError(error) : homeUnwritable(error);
  }
}

export function homeUnwritable(cause: unknown) {
  return machineError(
    'HOME_UNWRITABLE',
    `Cannot write to agentctl's home, ${homePath()}: ${messageOf(cause)}`,
    'In a sandbox, use the MCP server (`agentctl mcp`), which runs outside it. ' +
      'Otherwise fix the permissions, or set AGENTCTL_HOME to a folder outside the workspace.',
  );
}

function stateFolder(): string {
  const { XDG_STATE_HOME, LOCALAPPDATA } = process.env;
  if (process.platform === 'win32') return LOCALAPPDATA || path.join(os.homedir(), 'AppData', 'Local');
  if (XDG_STATE_HOME) return XDG_STATE_HOME;
  if (process.platform === 'darwin') return path.join(os.homedir(), 'Library', 'Application Support');
  return path.join(os.homedir(), '.local', 'state');
}

/** Who goes on the record when a command is not told. */
export function currentUser(): string {
  // In a container, the user may have no entry in the password file.
  return orUndefined(() => os.userInfo().username) ?? (process.env.USER || 'unknown');
}

/** A run's own folder in the home. */
export function runPath(runId: string, ...parts: string[]): string {
  return homePath('runs', runId, ...parts);
}

export function refuseHomeInside(workspace: string): void {
  if (isWithin(workspace, realPath(homePath()))) {
    throw usageError(
      'HOME_IN_WORKSPACE',
      `agentctl's home, ${homePath()}, lies inside the workspace ${workspace}, where a worker could erase the evidence.`,
      "Run this in your project's folder, name it with --workspace, or set AGENTCTL_HOME to a folder outside it.",
    );
  }
}

/** A sticky folder, such as /tmp, is shared on purpose and not ours to close. */
const isOpenToOthers = ({ mode }: fs.Stats) => (mode & 0o077) !== 0 && (mode & 0o1000) === 0;
