import fs from 'node:fs';
import path from 'node:path';
import { hasErrorCode } from './errors.ts';
import { newId } from './id.ts';

const TEMPORARY_NAME = /(^|\/)\.agentctl-[0-9a-f]{16}\.tmp$/;
/** Git adds `.lock` to the name of an index while it writes it. */
const WRITER_IN_NAME = /^\.agentctl-([0-9a-f]{8})[0-9a-f]{8}\.tmp(?:\.lock)?$/;

/** The name holds this process's id, so that others can tell when the file has been abandoned. */
export function temporaryPathIn(folder: string): string {
  const writer = process.pid.toString(16).padStart(8, '0');
  return path.join(folder, `.agentctl-${writer}${newId().slice(0, 8)}.tmp`);
}

export function isTemporaryPath(file: string): boolean {
  return TEMPORARY_NAME.test(file);
}

/** Removes the temporary files of writers that were killed, which would otherwise end up in somebody's commit. */
export function sweepTemporaries(folder: string): void {
  try {
    for (const name of fs.readdirSync(folder)) {
      const writer = WRITER_IN_NAME.exec(name)?.[1];
      if (writer !== undefined && hasEnded(Number.parseInt(writer, 16))) fs.unlinkSync(path.join(folder, name));
    }
  } catch {
    // A failed clean-up must not stop the write that follows it.
  }
}

function hasEnded(pid: number): boolean {
  try {
    process.kill(pid, 0);
    // A zombie has ended too. In a container without an init process, zombies are never reaped.
    return process.platform === 'linux' && /\) Z [^)]*$/.test(fs.readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch (error) {
    return hasErrorCode(error, 'ESRCH');
  }
}
