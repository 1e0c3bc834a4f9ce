import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { findList, readList, tickTasks } from '../../src/task-lists/index.ts';

export const TASKS_JSON = '.taskmaster/tasks/tasks.json';

/** A folder with these files, for one test. An object is written as JSON. */
export function project(files) {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'agentctl-list-')));
  onTestFinished(() => fs.rmSync(root, { recursive: true, force: true }));

  for (const [name, content] of Object.entries(files)) {
    const isBytes = typeof content === 'string' || Buffer.isBuffer(content);
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    fs.writeFileSync(path.join(root, name), isBytes ? content : JSON.stringify(content, null, 2));
  }

  const read = (tag) => readList({ ...findList(root), tag });
  return {
    root,
    read,
    text: (name, encoding = 'utf8') => fs.readFileSync(path.join(root, name), encoding),
    tick: (ids, tag) =>
      tickTasks(
        { ...findList(root), tag },
        read(tag).tasks.filter(({ id }) => ids.includes(id)),
      ),
  };
}

/** Such as `2.1 open < 1`, for a task that depends on task 1. */
export const outline = ({ tasks }) =>
  tasks.map(({ id, state, dependsOn }) => [`${id} ${state}`, ...dependsOn.map((other) => tasks[other].id)].join(' < '));

export const reasons = ({ notTaken }) => notTaken.map(({ text, reason }) => `${text}: ${reason}`);

export const task = (id, fields) => ({
  id,
  title: `Task ${id}`,
  description: 'Do it',
  status: 'pending',
  priority: 'medium',
  dependencies: [],
  ...fields,
});

export const backlogFile = (id, fields = '', status = 'To Do', body = '') =>
  `---\nid: ${id}\ntitle: Task ${id}\nstatus: ${status}\n${fields && `${fields}\n`}---\n${body}`;
