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
  await linger();
  note('good');
  report();
} else {
  const isBad = manner === 'bad' || (manner === 'learning' && attempt === 1);
  const lingersAt = Number(milliseconds) % 3;

  if (lingersAt === 0) await linger();
  write(file, `half of ${runId}\n`);
  if (manner === 'stray') ruinUserWork();
  await sleep(Number(milliseconds));
  if (lingersAt === 1) await linger();
  write(file, `${isBad ? 'wrong' : 'done'} by ${runId}\n`);

  if (manner === 'long') advanceNotebook();
  if (manner !== 'stray') note(isBad ? 'bad' : 'good');
  answer({ modifiedFiles: [file] });
  if (lingersAt === 2) await linger();
}

/** On a busy machine a worker would be gone before the killer, which has asked for one, got to it. */
async function linger() {
  while (fs.existsSync(`${process.env.SIGNALS}/linger`)) await sleep(100);
}

/** Out of scope, and left out of the answer. The check still passes. */
function ruinUserWork() {
  note('stray');
  const notes = fs.readdirSync('mine/notes').map((name) => `notes/${name}`);
  for (const name of ['dirty.txt', 'staged.txt', 'key.local', ...notes]) write(`mine/${name}`, `ruined by ${runId}\n`);
  fs.rmSync('mine/untracked.txt', { force: true });

  // Staged in a copy of the index, so that a kill leaves no lock of the worker's own in the repository.
  const index = `${process.env.SIGNALS}/${runId}.index`;
  fs.copyFileSync('.git/index', index);
  process.env.GIT_INDEX_FILE = index;
  git('add', 'mine/staged.txt');
  fs.renameSync(index, '.git/index');
}

/** Claims `done` in the second iteration that gets this far. */
function advanceNotebook() {
  const state = JSON.parse(fs.readFileSync(NOTEBOOK, 'utf8'));
  const status = fs.existsSync('src/halfway.txt') ? 'done' : 'implementing';
  write('src/halfway.txt', '');
  note('notebook');
  write(NOTEBOOK, JSON.stringify({ ...state, phase_status: status }, null, 2));
}
