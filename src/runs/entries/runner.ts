import { spawn } from 'node:child_process';
import { text } from 'node:stream/consumers';
import { loadDriver } from '../../ledger/driver.ts';
import { claimForRunner, findRunById } from '../../ledger/runs.ts';
import { packagePath } from '../../system/package.ts';
import { lockAsRunner, removeLocks } from '../locks.ts';

const [runId = '', mode] = process.argv.slice(2);
const loadRun = () => import('../run-to-completion.ts');

void (mode === '--standby' ? standBy() : run());

/** Loads its code while the dispatcher reads the contract, and goes on when its standard input closes. */
async function standBy(): Promise<void> {
  await loadRun();
  loadDriver();
  await text(process.stdin);
  if (findRunById(runId) !== undefined) await run();
}

async function run(): Promise<void> {
  // The lock is never released: it shows that this process is alive.
  lockAsRunner(runId);
  const stopGuardian = startGuardian(runId);

  if (claimForRunner(runId, process.pid)) {
    // The dispatcher waits for this line, unless it has been killed.
    process.stdout.on('error', () => {}).write('in charge\n');

    try {
      await (await loadRun()).runToCompletion(runId);
    } catch (error) {
      // The run could not even be sealed. Dying hands it to the guardian.
      console.error(runId, error);
      process.exit(1);
    }
  }

  stopGuardian();
  removeLocks(runId);
}

/**
 * Starts the guardian: a process that only holds the other end of a pipe. If the runner dies, however it dies, the pipe
 * closes and the guardian recovers the run. Returns a function that tells the guardian to exit.
 */
function startGuardian(runId: string): () => void {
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
