import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { findList, readList, tickTasks } from '../../src/task-lists/index.ts';

/** A folder with these files, each given as its content or as its lines. */
export function projectWith(files) {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'agentctl-lists-')));
  onTestFinished(() => fs.rmSync(root, { recursive: true }));
  for (const [name, content] of Object.entries({ '.git/HEAD': '', ...files })) {
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    fs.writeFileSync(path.join(root, name), Array.isArray(content) ? `${content.join('\n')}\n` : content);
  }
  return root;
}

export function listAt(name, content, otherFiles = {}) {
  const root = projectWith({ [name]: content, ...otherFiles });
  const file = path.join(root, name);
  const found = findList(file);
  const list = readList(found);
  const label = (task) => task.id ?? task.title;
  const byLabel = (value) => Object.fromEntries(list.tasks.map((task) => [label(task), value(task)]));

  return {
    ...list,
    file,
    task: byLabel((task) => task),
    states: byLabel((task) => task.state),
    waits: byLabel((task) => task.dependsOn.map((position) => label(list.tasks[position])).join(' ')),
    documents: list.context.map((document) => path.relative(root, document).replaceAll(path.sep, '/')),
    reasons: Object.fromEntries(list.notTaken.map(({ line, reason }) => [line, reason])),
    /** Gives the lines that have changed. */
    async tick(...labels) {
      const before = fs.readFileSync(file, 'utf8').split('\n');
      await tickTasks(
        found,
        readList(found).tasks.filter((task) => labels.includes(label(task))),
      );
      return fs
        .readFileSync(file, 'utf8')
        .split('\n')
        .filter((line, index) => line !== before[index]);
    },
  };
}
