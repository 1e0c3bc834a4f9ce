import { text } from 'node:stream/consumers';
import { loadDriver } from '../../ledger/driver.ts';
import { claimForRunner, findRunById } from '../../ledger/runs.ts';
import { postGuardian } from '../guardian.ts';
import { forgetLocks, takeCharge } from '../liveness.ts';

const [runId = '', mode] = process.argv.slice(2);
const loadConduct = () => import('../conduct.ts');

void (mode === '--standby' ? standBy() : run());

/** Loads while the dispatcher reads the contract. Its word to go is the end of standard input. */
async function standBy(): Promise<void> {
  await loadConduct();
  loadDriver();
  await text(process.stdin);
  if (findRunById(runId) !== undefined) await run();
}

async function run(): Promise<void> {
  // The lock is never released: the run is attended for exactly as long as this process lives.
  takeCharge(runId);
  const sendGuardianHome = postGuardian(runId);

  if (claimForRunner(runId, process.pid)) {
    // The dispatcher waits for this line, unless it has been killed.
    process.stdout.on('error', () => {}).write('in charge\n');

    try {
      await (await loadConduct()).conduct(runId);
    } catch (error) {
      // The run could not even be sealed. Dying hands it to the guardian.
      console.error(runId, error);
      process.exit(1);
    }
  }

  sendGuardianHome();
  forgetLocks(runId);
}
