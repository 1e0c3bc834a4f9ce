import fc from 'fast-check';
import { expect, test } from 'vitest';
import { backlogFile, project, TASKS_JSON, task } from './records.js';

/** Up to 7 records, numbered from 1. They may depend on themselves, on each other in a circle, or on none that exists. */
const records = fc
  .array(
    fc.record({
      isDone: fc.boolean(),
      isChosen: fc.boolean(),
      needs: fc.uniqueArray(fc.integer({ min: 1, max: 8 }), { maxLength: 2 }),
      words: fc.string({ unit: 'grapheme', maxLength: 8 }),
    }),
    { minLength: 1, maxLength: 7 },
  )
  .map((list) => list.map((record, index) => ({ ...record, id: String(index + 1) })));

const FILES = {
  'Task Master': (list) => {
    const tasks = list.map(({ id, isDone, needs, words }) =>
      task(id, { details: words, status: isDone ? 'done' : 'pending', dependencies: needs }),
    );
    return { [TASKS_JSON]: JSON.stringify({ master: { tasks } }) };
  },
  'prd.json': (list) => {
    const stories = list.map(({ id, isDone, needs, words }) => ({
      id,
      title: `A ${words}`,
      passes: isDone,
      dependsOn: needs,
    }));
    return { 'prd.json': JSON.stringify({ stories }, null, '\t').replaceAll('\n', '\r\n') };
  },
  'Backlog.md': (list) =>
    Object.fromEntries(
      list.map(({ id, isDone, needs, words }) => [
        `backlog/tasks/${id}.md`,
        backlogFile(id, `dependencies: [${needs}]`, isDone ? 'Done' : 'To Do', words),
      ]),
    ),
};

test.each(Object.keys(FILES))('in %s, no task or dependency is lost, and a tick changes only marks', async (format) => {
  const holds = async (list) => {
    const box = project(FILES[format](list));
    const { tasks, notTaken } = box.read();
    expect(tasks.map(({ id }) => id).sort()).toEqual(list.map(({ id }) => id));

    for (const [position, { id, state, dependsOn }] of tasks.entries()) {
      expect(dependsOn.filter((other) => other >= position)).toEqual([]);
      expect(state === 'done').toBe(list[id - 1].isDone);
      if (state === 'on hold') expect(notTaken.some(({ text }) => text.startsWith(`${id} `))).toBe(true);
      if (state !== 'open') continue;

      const awaited = dependsOn.map((other) => tasks[other]);
      expect(awaited.map((other) => other.id)).toEqual(
        expect.arrayContaining(list[id - 1].needs.map(String).filter((other) => other !== id)),
      );
    }

    await box.tick(list.filter(({ isChosen }) => isChosen).map(({ id }) => id));
    const expected = FILES[format](list.map((record) => ({ ...record, isDone: record.isDone || record.isChosen })));
    for (const [name, text] of Object.entries(expected)) expect(box.text(name)).toBe(text);
  };
  await fc.assert(fc.asyncProperty(records, holds), { seed: 19, numRuns: 25 });
});
