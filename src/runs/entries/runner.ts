import { claimForRunner } from '../../ledger/runs.ts';
import { postGuardian } from '../guardian.ts';
import { forgetLocks, takeCharge } from '../liveness.ts';

const runId = process.argv[2] ?? '';

// The lock is never released: the run is attended for exactly as long as this process lives.
takeCharge(runId);
const sendGuardianHome = postGuardian(runId);

if (claimForRunner(runId, process.pid)) {
  // The dispatcher waits for this line, unless it has been killed.
  process.stdout.on('error', () => {}).write('in charge\n');

  try {
    const { conduct } = await import('../conduct.ts');
    await conduct(runId);
  } catch (error) {
    // The run could not even be sealed. Dying hands it to the guardian.
    console.error(error);
    process.exit(1);
  }
}

sendGuardianHome();
forgetLocks(runId);
