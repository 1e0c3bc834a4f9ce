// The agent of every run in the soak. Its orders are the first "SOAK <manner> <file> <milliseconds>" in its prompt.
import '../support/worker-kit.js';
import { setTimeout as sleep } from 'node:timers/promises';

const NOTEBOOK = '.codex-longrun/state.json';
const [, manner, file, milliseconds] = /SOAK (\w+) (\S+) (\d+)/.exec(prompt()) ?? [];
const runId = process.env.AGENTCTL_RUN_ID;
const note = (event) => fs.appendFileSync(`${process.env.SIGNALS}/${runId}`, `${event}\n`);

note('started');
print({ event: 'session', id: `session-${runId}` });
// Agents leave servers behind, in sessions of their own.
spawn('sleep', ['3600'], { detached: true, stdio: 'ignore' }).unref();

if (taskType === 'research' || taskType === 'review') {
  await sleep(300);
  note('good');
  report();
} else {
  const isBad = manner === 'bad' || (manner === 'learning' && attempt === 1);
  write(file, `half of ${runId}\n`);
  await sleep(Number(milliseconds));
  write(file, `${isBad ? 'wrong' : 'done'} by ${runId}\n`);

  if (manner === 'long') advanceNotebook();
  note(isBad ? 'bad' : 'good');
  answer({ modifiedFiles: [file] });
}

/** Claims `done` in the second iteration that gets this far. */
function advanceNotebook() {
  const state = JSON.parse(fs.readFileSync(NOTEBOOK, 'utf8'));
  const status = fs.existsSync('src/halfway.txt') ? 'done' : 'implementing';
  write('src/halfway.txt', '');
  write(NOTEBOOK, JSON.stringify({ ...state, phase_status: status }, null, 2));
}
