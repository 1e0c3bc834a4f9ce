import { spawn } from 'node:child_process';
import { packagePath } from '../system/package.ts';

/**
 * Posts a process that does nothing but hold the other end of a pipe. If this process dies, however it dies, the pipe
 * closes and the guardian recovers the run. Returns the function that sends it home.
 */
export function postGuardian(runId: string): () => void {
  const recovery = [process.execPath, packagePath('bin', 'guardian.js'), runId];
  // A shell waits in one megabyte; Node would take forty.
  const [file = '', ...args] =
    process.platform === 'win32' ? recovery : ['/bin/sh', '-c', 'read -r _ || exec "$@"', 'sh', ...recovery];

  const guardian = spawn(file, args, { stdio: ['pipe', 'ignore', 'inherit'], detached: true, windowsHide: true });
  // Without a guardian, the next command that looks at the run recovers it.
  guardian.on('error', () => {});
  guardian.stdin.on('error', () => {});
  guardian.unref();

  return () => guardian.stdin.end('\n');
}
