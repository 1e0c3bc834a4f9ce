import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { findLists } from '../../src/task-lists/index.ts';
import { tickEntries } from '../../src/task-lists/tick-entries.ts';
import { outline, project, reasons } from './records.js';

const EXPORT = '.beads/issues.jsonl';

const issue = (id, fields = {}, links = {}) => {
  const dependencies = Object.entries(links).map(([other, type]) => ({ issue_id: id, depends_on_id: other, type }));
  return JSON.stringify({ id, title: 'T', status: 'open', priority: 2, issue_type: 'task', dependencies, ...fields });
};

/** A stand-in for `bd`, which keeps the closed ids in a file, and refuses those that `refused` names. */
const BD = `#!${process.execPath}
const fs = require('node:fs');
const [command, ...args] = process.argv.slice(2);
const ids = (file) => fs.readFileSync(file, 'utf8').split('\\n').filter(Boolean);
if (command === 'list') console.log(JSON.stringify(ids('closed').map((id) => ({ id }))));
else if (!ids('refused').includes(args.at(-1))) fs.appendFileSync('closed', args.at(-1) + '\\n');
else { console.error('blocked by open issues'); process.exit(1); }
`;

function withEpic(refused = '', others = []) {
  const lines = [issue('e'), issue('e.1', {}, { e: 'parent-child' }), issue('e.2', {}, { e: 'parent-child' })];
  const box = project({ [EXPORT]: [...lines, ...others].join('\n'), 'bin/bd': BD, closed: '', refused });
  fs.chmodSync(path.join(box.root, 'bin/bd'), 0o755);
  vi.stubEnv('PATH', path.join(box.root, 'bin'));
  return box;
}

test('only the links that gate work become dependencies, and a child waits for what blocks its parent', () => {
  const lines = [
    issue('after', { priority: 0 }, { epic: 'waits-for', lone: 'related' }),
    issue('epic', { issue_type: 'epic', description: 'Lend books' }, { first: 'blocks', child: 'blocks' }),
    issue(
      'child',
      { acceptance_criteria: '- One\n- Two', comments: [{ text: 'See src/a.go' }] },
      { epic: 'parent-child' },
    ),
    issue('first', { priority: 3 }, { gone: 'blocks' }),
    issue('lone', { issue_type: 'epic', priority: 1 }, { first: 'discovered-from' }),
    issue('gone', { status: 'tombstone' }),
  ];
  const list = project({ [EXPORT]: lines.join('\r\n') }).read();

  expect(outline(list)).toEqual(['lone open', 'first open', 'child open < first', 'after open < child']);
  expect(list.tasks[2]).toMatchObject({
    criteria: ['One', 'Two'],
    paths: ['src/a.go'],
    line: 3,
    details: expect.stringContaining('Lend books'),
  });
  expect(reasons(list)).toEqual(['gone T: It was deleted.']);
});

test('every line that is no work, or no work for now, has a reason', () => {
  const lines = [
    '<<<<<<< HEAD',
    '{"_type":"memory","key":"k"}',
    issue('a', { status: 'closed', updated_at: '2026-02-01T00:00:00Z' }),
    issue('a', { updated_at: '2026-01-01T00:00:00Z' }),
    issue('b', { issue_type: 'gate' }),
    issue('c', { is_template: true }),
    issue('d', { status: 'pinned' }),
    issue('e', {}, { b: 'blocks' }),
    issue('f', {}, { h: 'conditional-blocks' }),
    issue('g', { defer_until: '2999-01-01T00:00:00Z' }),
    issue('h', { defer_until: '2001-01-01T00:00:00Z' }),
  ];
  const list = project({ [EXPORT]: lines.join('\n') }).read();

  expect(outline(list)).toEqual(['a done', 'e on hold', 'f on hold', 'g on hold', 'h open']);
  expect(list.notTaken.map(({ line }) => line)).toEqual([1, 2, 4, 5, 6, 7, 8, 9, 10]);
});

test('a tick runs `bd close`, also for the parent that it finishes, although the export stays out of date', async () => {
  const box = withEpic();
  const before = box.text(EXPORT);

  await box.tick(['e.1']);
  expect(box.text('closed')).toBe('e.1\n');
  await box.tick(['e.1', 'e.2']);
  expect(box.text('closed')).toBe('e.1\ne.2\ne\n');
  expect(box.text(EXPORT)).toBe(before);
});

test('an issue is closed after what blocks it, be that an epic, since `bd` refuses it before', async () => {
  const box = withEpic('', [
    issue('a', { priority: 0 }, { b: 'blocks' }),
    issue('b', { priority: 1 }, { e: 'blocks' }),
  ]);
  const entries = ['a', 'b', 'e.2', 'e.1'].map((id) => ({ path: EXPORT, format: 'beads', id, text: 'T' }));

  expect(await tickEntries(box.root, { list: entries[0], entries })).toEqual([]);
  expect(box.text('closed')).toBe('e.1\ne.2\ne\nb\na\n');
});

test('when `bd` refuses or is missing, or there is no export, the error has the command to type', async () => {
  const box = withEpic('e.2');
  const failure = (code, message, hint) => ({
    code,
    message: expect.stringContaining(message),
    hint: expect.stringContaining(hint),
  });
  await expect(box.tick(['e.1', 'e.2'])).rejects.toMatchObject(
    failure('BD_FAILED', 'blocked by open issues', '`bd close e.2 e`'),
  );

  fs.rmSync(path.join(box.root, 'bin/bd'));
  await expect(box.tick(['e.1'])).rejects.toMatchObject(failure('BD_MISSING', 'not on PATH', '`bd close e.1`'));

  fs.rmSync(path.join(box.root, EXPORT));
  expect(() => findLists(path.join(box.root, '.beads'))).toThrow('has no export');
});
