// One adapter for each flow, so that a test can give all four the same job: make src/sum.js add.
import fs from 'node:fs';
import path from 'node:path';
import { receiver } from '../notify/support.js';
import { longrunBox } from './longrun.js';
import { planned } from './phases.js';
import { pipelineBox } from './pipeline.js';
import { FIX, SUM_CHECK, SUM_FILES, sandbox } from './sandbox.js';

const SCOPE = ['src', 'test'];
const STEP_FILE = `---\nscope: [${SCOPE}]\n---\n# Fix the sum\n\n## Acceptance Criteria\n\n\`\`\`bash\n${SUM_CHECK}\n\`\`\`\n`;

const capAttempts = (box, maxAttempts) => {
  box.configure({ maxAttempts });
  return [];
};

const endsWell = async (box) => (await box.runFlow()).exit === 0;

const allowEdit = (box, runId, file) => box.json(['recheck', runId, '--allow', file, '--reason', 'It is mine.']);

/**
 * - `project(files)` makes a sandbox that holds the job, and gives the command that runs the flow.
 * - `claim` is what a worker must do, besides answering, to say that the job is done.
 * - `cap(box, n)` allows so many attempts, and returns the flags that this takes.
 * - `answer(box, runId, note)` answers the question of that run, and returns the command that goes on.
 * - `allowEdit(box, runId, file)` tells the flow that an edit made during that run is the user's.
 * - `countAsDone` is the command for work that was done already, and `isDone(box)` says whether the flow then takes it as done.
 * - `stopsAtHolds` are the flags with which it waits for a person at held work.
 * - `exits`, `busyCode` and `titlesWhenDone` are the documented endings that differ from flow to flow.
 */
export const FLOWS = [
  {
    name: 'solve',
    project(files) {
      const box = sandbox({ files });
      return { box, command: ['solve', box.contract({ scope: SCOPE })] };
    },
    cap: capAttempts,
    async answer(box, runId, note) {
      const { contract } = await box.json(['retry', runId, '--note', note]);
      return ['solve', contract];
    },
    allowEdit,
    countAsDone: ['task', 'close', 'core/sum'],
    isDone: async (box) => (await box.json(['task', 'show', 'sum'])).state === 'closed',
    exits: { atCap: 3, afterUsersEdit: 3 },
    busyCode: 'TASK_BUSY',
    titlesWhenDone: ['Done: repo, solve core/sum'],
  },
  {
    name: 'phase run',
    project: (files) => ({
      box: planned({ steps: 1, files: { ...files, 'phases/mvp/step0.md': STEP_FILE } }),
      command: ['phase', 'run', 'mvp'],
    }),
    cap: capAttempts,
    async answer(box, _runId, note) {
      await box.json(['phase', 'retry', 'mvp', '--note', note]);
      return box.command;
    },
    allowEdit,
    countAsDone: ['phase', 'skip', 'mvp'],
    isDone: endsWell,
    stopsAtHolds: ['--strict'],
    exits: { atCap: 1, afterUsersEdit: 3 },
    busyCode: 'PHASE_BUSY',
    titlesWhenDone: ['Done: repo, phase mvp'],
  },
  {
    name: 'longrun',
    async project(files) {
      const box = await longrunBox('', { files });
      await box.json(['longrun', 'init', '--objective', 'Make the sum add']);
      return { box, command: ['longrun', 'run', '--verify', SUM_CHECK] };
    },
    claim: `const file = '.codex-longrun/state.json';
      write(file, JSON.stringify({ ...JSON.parse(fs.readFileSync(file, 'utf8')), phase_status: 'done' }));`,
    cap: (_box, iterations) => ['--max-iterations', String(iterations)],
    answer: (box, _runId, note) => [...box.command, '--note', note],
    allowEdit,
    countAsDone: ['longrun', 'run', '--already-done'],
    isDone: async (box) => (await box.longrun('status')).status === 'done',
    exits: { atCap: 124, afterUsersEdit: 3 },
    busyCode: 'SUPERVISOR_BUSY',
    titlesWhenDone: ['Done: repo'],
  },
  {
    name: 'pipeline run',
    async project(files) {
      const box = pipelineBox({ files });
      await box.add(['sum', { scope: SCOPE, verify: [SUM_CHECK] }]);
      return { box, command: ['pipeline', 'run'] };
    },
    cap: capAttempts,
    async answer(box, _runId, note) {
      await box.json(['pipeline', 'answer', 'sum', note]);
      return box.command;
    },
    // Its workers have worktrees of their own, so it has nothing to ask about an edit in the workspace.
    allowEdit() {},
    countAsDone: ['pipeline', 'approve', 'sum'],
    isDone: endsWell,
    exits: { atCap: 1, afterUsersEdit: 0 },
    busyCode: 'SCHEDULER_BUSY',
    // It tells of each task, and then of the plan.
    titlesWhenDone: ['Merged: repo, "sum"', 'Delivered: repo, "sum"'],
  },
];

/**
 * For a worker's script. `round` counts its starts and `heard` is its prompt. `fix()` does the job, and `botch()` makes
 * a new wrong change. Both claim that the job is done. `pause()` waits until the test sends the signal `go`.
 */
const workerKit = (claim = '') => `
const heard = prompt();
fs.appendFileSync(process.env.SIGNALS + '/starts', JSON.stringify({ runId: process.env.AGENTCTL_RUN_ID, attempt, heard }) + '\\n');
const round = fs.readFileSync(process.env.SIGNALS + '/starts', 'utf8').trimEnd().split('\\n').length;
const claim = () => { ${claim} };
const fix = () => { ${FIX} claim(); };
const botch = () => { write('src/sum.js', 'export const sum = () => -' + round + ';'); claim(); };
const pause = () => { signal('paused'); return waitFor('go'); };
const done = { summary: 'Did it.', modifiedFiles: ['src/sum.js'], commands: [], limitations: [] };
`;

/** A project in which `flow` is ready to run, with `script` as its worker. Notifications go to `box.inbox`. */
export async function flowBox(flow, script, files = SUM_FILES) {
  const { box, command } = await flow.project(files);
  const inbox = await receiver();
  box.configure({ notify: [{ kind: 'webhook', url: inbox.url }] });
  box.worker(`${workerKit(flow.claim)}${script}`);

  const locks = path.join(box.home, 'locks');
  return Object.assign(box, {
    command,
    inbox,
    runFlow: (...flags) => box.json([...command, ...flags]),
    startFlow: (...flags) => box.start([...command, ...flags, '--json']),
    /** Each start of the worker so far, as `{ runId, attempt, heard }`. */
    starts: () => box.read('../signals/starts').trimEnd().split('\n').map(JSON.parse),
    lockFiles: () => (fs.existsSync(locks) ? fs.readdirSync(locks) : []),
  });
}
