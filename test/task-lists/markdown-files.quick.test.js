import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { encodeText } from '../../src/system/decode.ts';
import { findList, findLists, readList, tickTasks } from '../../src/task-lists/index.ts';
import { pathsInText } from '../../src/task-lists/paths-in-text.ts';
import { listAt, projectWith } from './markdown-lists.js';

const failsWith = (code, words) => expect.objectContaining({ code, message: expect.stringContaining(words) });

test.each([
  ['specs/1-loans/tasks.md', 'spec-kit', '- [ ] T001 Work'],
  ['.kiro/specs/loans/tasks.md', 'kiro', '- [ ] 1. Work\n  - _Requisitos: 1.1_'],
  ['openspec/changes/loans/tasks.md', 'openspec', '## 1. Loans\n- [ ] 1.1 Work'],
  ['.ralph/fix_plan.md', 'ralph', '- [ ] Work'],
  ['@fix_plan.md', 'ralph', '- [ ] Work'],
])('%s is found from every folder above it, and known by its content when copied', (name, format, content) => {
  const root = projectWith({
    [name]: content,
    'docs/copy.md': content,
    'openspec/changes/archive/old/tasks.md': '- [ ] 1.1 Old',
  });
  const file = path.join(root, name);

  for (let place = file; place.startsWith(root); place = path.dirname(place))
    expect(findList(place)).toEqual({ format, path: file });
  expect(findList(path.join(root, 'docs/copy.md')).format).toBe(format);
  expect(readList(findList(file, 'openspec'))).toMatchObject({ format: 'openspec', tasks: [{ title: 'Work' }] });
});

test("several lists are named, unless Spec Kit says which is current, and OpenSpec's schema says which file it tracks", () => {
  const lists = { 'specs/001-a/tasks.md': '- [ ] T001 A', 'specs/002-b/tasks.md': '- [ ] T001 B' };
  expect(() => findList(projectWith(lists))).toThrow(failsWith('TASK_LIST_AMBIGUOUS', '002-b'));
  expect(
    findList(projectWith({ ...lists, '.specify/feature.json': '{"feature_directory": "specs/002-b"}' })).path,
  ).toContain('002-b');

  const custom = {
    'openspec/config.yaml': 'schema: own',
    'openspec/schemas/own/schema.yaml': 'apply:\n  tracks: steps.md',
    'openspec/changes/a/steps.md': '- [ ] A',
  };
  expect(findList(projectWith(custom))).toMatchObject({
    format: 'openspec',
    path: expect.stringContaining('steps.md'),
  });
});

test('a contract, a review checklist and a page without boxes are no lists', () => {
  const files = { 'a.pending.md': '- [ ] A', 'specs/a/checklists/ux.md': '- [ ] CHK001 A', 'specs/a/spec.md': '# A' };
  const root = projectWith(files);
  expect(Object.keys(files).flatMap((name) => findLists(path.join(root, name)))).toEqual([]);
  expect(() => findList(root)).toThrow(failsWith('TASK_LIST_NOT_FOUND', 'No task list'));
});

test.each([
  ['TASK_LIST_TOO_LARGE', '2 MB', 'a'.repeat(3_000_000)],
  ['TASK_LIST_TOO_LARGE', '3,000 boxes', '- [ ] a\n'.repeat(3001)],
  ['ENCODING_UNSUPPORTED', 'line 1', Buffer.from('- [ ] caf\xe9', 'latin1')],
  ['TASK_LIST_INVALID', 'conflict at line 1', '<<<<<<< HEAD\n- [ ] a\n=======\n- [x] a\n>>>>>>> b'],
])('%s says "%s"', (code, words, content) => {
  expect(() => listAt('tasks.md', content)).toThrow(failsWith(code, words));
});

test('nothing is ticked in a list that has changed since it was read', async () => {
  const { file, tasks } = listAt('todo.md', ['- [ ] One', '- [ ] Two']);
  fs.writeFileSync(file, '- [ ] One\n- [ ] New\n- [ ] Two\n');
  await expect(tickTasks(findList(file), tasks)).rejects.toEqual(failsWith('TASK_LIST_CHANGED', 'Two'));
  expect(fs.readFileSync(file, 'utf8')).not.toContain('[x]');
});

test('paths are told from routes, addresses and prose', () => {
  const text =
    'Edit ./src/a.ts:12, **b.py** and `app/(shop)/[id]/page.tsx` (see docs/). Serve /api/loans and/or https://example.com/c.js, e.g. with Node.js 2.1 and Dockerfile.';
  expect(pathsInText(text)).toEqual(['src/a.ts', 'b.py', 'app/(shop)/[id]/page.tsx', 'docs/', 'Dockerfile']);
});

test('in any list, however it is saved, no box is lost, the order holds, and a tick changes only marks', async () => {
  const entry = fc.record({
    before: fc.constantFrom('', '', '', '\n', '## Étape\n', 'Some words.\n'),
    indent: fc.constantFrom('', '', '  ', '\t'),
    bullet: fc.constantFrom('- ', '* ', '-   '),
    box: fc.constantFrom('[ ]', '[ ]', '[ ]', '[x]', '[ ]*'),
    parallel: fc.constantFrom('', '[P] '),
    words: fc.constantFrom(
      'Edit a.ts',
      'Edit b.ts',
      '做 😀',
      'Manually test',
      'Checkpoint: stop',
      'Work (depends on T003)',
    ),
  });
  const saved = fc.record({
    format: fc.constantFrom('spec-kit', 'kiro', 'openspec', 'ralph'),
    encoding: fc.constantFrom('utf-8', 'utf-16le', 'utf-16be'),
    start: fc.constantFrom('', '\uFEFF'),
    ending: fc.constantFrom('\n', '\r\n', '\r'),
  });
  const file = path.join(projectWith({}), 'tasks.md');

  const property = fc.asyncProperty(
    fc.array(entry, { minLength: 1, maxLength: 9 }),
    saved,
    async (entries, { format, encoding, start, ending }) => {
      const text = entries
        .map((it, index) => `${it.before}${it.indent}${it.bullet}${it.box} T00${index} ${it.parallel}${it.words}`)
        .join('\n');
      const bytesOf = (content) => encodeText(start + content.replaceAll('\n', ending), encoding);
      fs.writeFileSync(file, bytesOf(text));
      const list = { format, path: file };
      const { tasks, notTaken } = readList(list);

      const named = new Set([...tasks, ...notTaken].map(({ line }) => line));
      for (const [index, line] of text.split('\n').entries())
        if (line.includes('[ ]')) expect(named).toContain(index + 1);

      // The order among open tasks must hold without the others, which may be left out.
      const before = [];
      for (const [position, task] of tasks.entries()) {
        expect(task.dependsOn.every((other) => other < position)).toBe(true);
        before.push(
          new Set(
            task.dependsOn
              .filter((other) => tasks[other].state === 'open')
              .flatMap((other) => [other, ...before[other]]),
          ),
        );
        for (const [earlier, other] of tasks.slice(0, position).entries()) {
          const mayOverlap =
            [task, other].every(({ id }) => entries[Number(id.slice(1))].parallel) &&
            !task.paths.some((name) => other.paths.includes(name));
          if (task.state === 'open' && other.state === 'open' && !mayOverlap)
            expect(before[position]).toContain(earlier);
        }
      }

      await tickTasks(list, tasks);
      expect(readList(list).tasks.map(({ state }) => state)).toEqual(tasks.map(() => 'done'));
      const after = new TextDecoder(encoding).decode(fs.readFileSync(file)).replaceAll(ending, '\n');
      expect(fs.readFileSync(file).equals(bytesOf(after))).toBe(true);
      expect(after.replace(/\[[xX]\]/g, '[ ]')).toBe(text.replaceAll('[x]', '[ ]'));
    },
  );
  await fc.assert(property, { seed: 19, numRuns: 80 });
});
