import fs from 'node:fs';
import { expect } from 'vitest';
import { sandbox, until } from './sandbox.js';

/** The table of states, written out again so that the product's own is not its own judge. */
const ACTIVE = ['executing', 're_executing', 'qa_refining', 'qa_testing', 'reviewing', 'merging'];
const TERMINAL = ['merged', 'failed', 'cancelled', 'stopped'];
const LEGAL = {
  backlog: 'ready',
  ready: 'executing blocked',
  blocked: 'ready merged',
  executing: 'qa_refining pending_review failed blocked merging',
  re_executing: 'qa_refining pending_review failed blocked merging',
  qa_refining: 'qa_testing failed',
  qa_testing: 'qa_passed qa_failed',
  reviewing: 'review_passed revision_needed escalated merging',
  merging: 'merged merge_conflict merge_incomplete ready pending_review',
  qa_passed: 'pending_review',
  pending_review: 'reviewing',
  revision_needed: 're_executing failed',
  approved: 'pending_merge pending_review',
  pending_merge: 'merged merging merge_incomplete pending_review',
  review_passed: 'approved revision_needed pending_review',
  escalated: 'approved revision_needed pending_review',
  qa_failed: 'revision_needed pending_review',
  merge_conflict: 'pending_merge merged revision_needed pending_review',
  merge_incomplete: 'pending_merge merged revision_needed pending_review',
  failed: 'ready',
  cancelled: 'ready',
  stopped: 'ready',
};

/** `before` is the state that the task had before `from`. */
export const isLegalMove = (from, to, before) =>
  LEGAL[from]?.split(' ').includes(to) ||
  (to === 'cancelled' && !TERMINAL.includes(from)) ||
  (['paused', 'stopped'].includes(to) && ACTIVE.includes(from)) ||
  (from === 'paused' && to === before);

/** Returns each task's states in order, by title, once it has held every change against the table. */
export function journeysIn(events) {
  const journeys = {};
  for (const { event_type, task_title, old_status: from, new_status: to } of events) {
    if (event_type !== 'task:status_changed') continue;

    journeys[task_title] ??= [from];
    const journey = journeys[task_title];
    const isLegal = isLegalMove(from, to, journey.at(-2));
    expect({ task_title, from, to, isLegal }).toEqual({ task_title, from: journey.at(-1), to, isLegal: true });
    journey.push(to);
  }
  expect(journeys, 'No change of state was recorded').not.toEqual({});
  return journeys;
}

/** For a worker's script: `task` is its id, `heard` its prompt, and `round` counts its starts for that task and type. */
const KIT = `
const [task, heard] = [process.env.AGENTCTL_TASK_ID, prompt()];
const stem = task + '-' + taskType + '-';
const round = fs.readdirSync(process.env.SIGNALS).filter((name) => name.startsWith(stem)).length + 1;
signal(stem + round, heard);
const read = (file) => fs.readFileSync(file, 'utf8');
const finding = (severity, message = 'Mend it.') => ({ findings: [{ severity, message }] });
`;

export const OWN_FILE = "write('src/' + task + '.txt', task + round);";

/** A project in which each task writes `src/<task>.txt`, unless `work` says otherwise, and every review passes. */
export function pipelineBox({ work = OWN_FILE, review = '', pipeline = {}, ...options } = {}) {
  const box = sandbox(options);
  const settings = { approval: 'auto', reviewer: 'critic' };

  box.settings = (more) => box.configure({ pipeline: Object.assign(settings, more) });
  box.work = (body) => box.worker(`${KIT}${body}\nanswer();`);
  /** `body` may set `verdict`. */
  box.review = (body) => box.worker(`${KIT}let verdict = {};\n${body}\nreport(verdict);`, 'critic');
  box.settings(pipeline);
  box.work(work);
  box.review(review);

  box.pipeline = (...args) => box.json(['pipeline', ...args]);
  box.task = (task, keys) =>
    box.contract({ task, body: `# ${task}\nDo ${task}.\n`, verify: [`test -f src/${task}.txt`], ...keys });
  /** Each is a name, or a name and its contract's keys. */
  box.add = async (...tasks) => {
    const added = await box.pipeline('add', ...tasks.map((task) => box.task(...[task].flat())));
    expect(added).toMatchObject({ exit: 0 });
    return added;
  };
  box.go = async () => {
    const ended = await box.pipeline('run');
    ended.states = Object.fromEntries(ended.tasks?.map(({ taskId, status }) => [taskId, status]) ?? []);
    return ended;
  };
  box.show = (task) => box.pipeline('show', task);
  box.idle = () => until(async () => (await box.pipeline('status')).schedulerPid === null);
  box.events = async () => (await box.pipeline('events', '--all-projects', '--limit', '5000')).events;
  box.journeys = async () => journeysIn(await box.events());
  box.heard = (task, type, round) => box.read(`../signals/${task}-${type}-${round}`);
  box.hasRun = (task, type, round) => box.has(`../signals/${task}-${type}-${round}`);
  box.hook = (name, script) => {
    box.write(`.git/hooks/${name}`, `#!/bin/sh\n${script}\n`);
    fs.chmodSync(box.path(`.git/hooks/${name}`), 0o755);
  };
  return box;
}
