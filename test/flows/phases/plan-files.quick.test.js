import fs from 'node:fs';
import { expect, test, vi } from 'vitest';
import {
  findPlan,
  listPhaseDirs,
  parsePlan,
  stepKind,
  updateListing,
  updatePhaseIndex,
  updateStep,
} from '../../../src/flows/phases/plan-files.ts';
import { localTimestamp } from '../../../src/flows/phases/update-index.ts';
import { sandbox } from '../../support/sandbox.js';

const INDEX = 'phases/mvp/index.json';
const folderWith = (files) => sandbox({ files, git: false });
const pretty = (value) => `${JSON.stringify(value, null, 2)}\n`;
const step = (fields) => ({ step: 0, name: 'setup', status: 'pending', ...fields });
const usual = (fields) => pretty({ project: 'shop', phase: 'mvp', steps: [step(fields)] });

const SHAPES = {
  'the usual shape': [usual(), { phase: 'mvp', steps: [step()] }],
  'steps numbered from 1': [
    pretty({ steps: [step({ step: 1 }), step({ step: 2 })] }),
    { steps: [{ step: 1 }, { step: 2 }] },
  ],
  'step numbers as text': [usual({ step: '2a' }), { steps: [{ step: '2a' }] }],
  'no project or phase': [pretty({ steps: [step()] }), { phase: 'mvp' }],
  'a phase that differs from its folder': [
    pretty({ phase: 'first-cut', steps: [] }),
    { phase: 'first-cut', dir: 'mvp' },
  ],
  'other statuses': [
    pretty({ steps: ['deferred', 'approved', 'in_progress'].map((status, number) => step({ step: number, status })) }),
    { steps: [{ status: 'deferred' }, { status: 'approved' }, { status: 'in_progress' }] },
  ],
  'extra keys in their own order and spelling': [
    '{\n\t"steps": [\n\t\t{"file": "a.md", "status":"pending", "step": 0, "depends_on": [ ], "timeout_sec": 9e2, "max_retries": 3.0, "10": 1, "2": 12345678901234567890}\n\t]\n}',
    { steps: [{ name: 'step0', timeout_sec: 900, depends_on: [] }] },
  ],
  'no steps': [pretty({ project: 'shop', steps: [] }), { steps: [] }],
  'a stale failed_at on a completed step': [
    usual({ status: 'completed', failed_at: '2026-06-24T12:32:53+0900' }),
    { steps: [{ status: 'completed' }] },
  ],
  'timestamps with no zone or with microseconds': [
    usual({ started_at: '2026-06-24T12:32:53', completed_at: '2026-06-24T12:40:00.123456+09:00' }),
    { steps: [{ started_at: '2026-06-24T12:32:53' }] },
  ],
  CRLF: [usual().replaceAll('\n', '\r\n'), { steps: [step()] }],
  'a byte order mark': [`\uFEFF${usual()}`, { steps: [step()] }],
  'Korean text': [usual({ name: '장바구니 합계' }), { steps: [{ name: '장바구니 합계' }] }],
  'escaped Korean text': [usual({ name: 'NAME' }).replace('NAME', '\\ud569\\uacc4'), { steps: [{ name: '합계' }] }],
  'control characters in a name': [usual({ name: '\x1b[32mone\ntwo\0' }), { steps: [{ name: 'one two' }] }],
  'one line': [JSON.stringify({ steps: [step()] }), { steps: [step()] }],
};

test.each(Object.entries(SHAPES))(
  'an index with %s loads, and is the same bytes after a change is taken back',
  (_, [text, expected]) => {
    const box = folderWith({ [INDEX]: text });
    const plan = findPlan(box.repo, 'mvp');
    expect(plan).toMatchObject(expected);
    expect(parsePlan(box.repo, 'mvp', Buffer.from(text))).toEqual(plan);

    updatePhaseIndex(plan, { note: '끝' });
    for (const each of plan.steps) updateStep(plan, each, { status: 'blocked', blocked_reason: '왜' });
    expect(box.read(INDEX)).toContain('"끝"');
    expect(findPlan(box.repo, 'mvp').steps.map(stepKind)).toEqual(plan.steps.map(() => 'blocked'));

    updatePhaseIndex(plan, { note: undefined });
    for (const each of plan.steps) updateStep(plan, each, { status: each.status, blocked_reason: undefined });
    expect(box.read(INDEX)).toBe(text);
  },
);

test('an update keeps what was written since the plan was read, and writes nothing if nothing changes', () => {
  const box = folderWith({ [INDEX]: usual() });
  const plan = findPlan(box.repo, 'phases/mvp/');
  box.write(INDEX, usual({ summary: 'By the worker' }));
  const { ino } = fs.statSync(box.path(INDEX));

  updateStep(plan, plan.steps[0], { status: 'pending', failed_at: undefined });
  expect(fs.statSync(box.path(INDEX)).ino).toBe(ino);

  updateStep(plan, plan.steps[0], { status: 'completed' });
  expect(box.read(INDEX)).toBe(usual({ status: 'completed', summary: 'By the worker' }));
});

test.each([
  ['', /it is empty/],
  ['{"steps": [', /index\.json/],
  ['{"tasks": []}', /no list of "steps"/],
  ['{"steps": [{"name": "a"}]}', /entry 1 of "steps" has no "step"/],
  ['{"steps": [{"step": 1}, {"step": "1"}]}', /two steps have the number 1/],
])('the index %j is refused, and never overwritten', (text, message) => {
  const box = folderWith({ [INDEX]: usual() });
  const plan = findPlan(box.repo, 'mvp');
  box.write(INDEX, text);

  expect(() => findPlan(box.repo, 'mvp')).toThrow(
    expect.objectContaining({ exitCode: 2, message: expect.stringMatching(message) }),
  );
  expect(() => updatePhaseIndex(plan, { note: 'x' })).toThrow(expect.objectContaining({ exitCode: 2 }));
  expect(box.read(INDEX)).toBe(text);
});

test('a name cannot lead outside phases/', () => {
  const box = folderWith({ [INDEX]: usual(), 'other/index.json': usual() });
  fs.symlinkSync('../other', box.path('phases/link'));

  for (const name of ['../other', box.path('other'), 'link', '.', ''])
    expect(() => findPlan(box.repo, name), name).toThrow(/not a folder inside phases/);
  expect(findPlan(box.repo, 'missing')).toBeUndefined();
});

test('the list has tasks with no folder and folders that are not listed, and only a listed entry is updated', () => {
  const listing = (status) => pretty({ phases: [{ dir: 'gone' }, { dir: '../out' }, null, { dir: 'mvp', status }] });
  const box = folderWith({
    [INDEX]: usual(),
    'phases/extra/index.json': usual(),
    'phases/index.json': listing('pending'),
  });

  expect(listPhaseDirs(box.repo)).toEqual([
    { dir: 'gone', hasFolder: false },
    { dir: 'mvp', hasFolder: true },
    { dir: 'extra', hasFolder: true },
  ]);
  updateListing(box.repo, 'extra', { status: 'error' });
  updateListing(box.repo, 'mvp', { status: 'completed' });
  expect(box.read('phases/index.json')).toBe(listing('completed'));
});

test('a top index that is missing or unreadable is left alone', () => {
  const box = folderWith({ [INDEX]: usual() });
  updateListing(box.repo, 'mvp', { status: 'completed' });
  expect(box.has('phases/index.json')).toBe(false);

  box.write('phases/index.json', '{"phases": [');
  updateListing(box.repo, 'mvp', { status: 'completed' });
  expect(box.read('phases/index.json')).toBe('{"phases": [');
  expect(listPhaseDirs(box.repo)).toEqual([{ dir: 'mvp', hasFolder: true }]);
});

test.each([
  ['pending', ['Pending', 'IN_PROGRESS']],
  ['completed', ['completed', 'Done', 'complete', 'approved']],
  ['error', ['ERROR']],
  ['blocked', ['blocked']],
  ['passed-over', ['deferred', 'Skipped', 'cancelled']],
  ['unknown', ['awaiting-review', '']],
])('a step is %s with a status in %j', (kind, statuses) => {
  for (const status of statuses) expect(stepKind({ status })).toBe(kind);
});

test.each([
  [-540, '2026-06-24T12:32:53+0900'],
  [150, '2026-06-24T01:02:53-0230'],
  [0, '2026-06-24T03:32:53+0000'],
])('a stamp is local time with its offset (%i)', (offset, expected) => {
  const date = new Date('2026-06-24T03:32:53.900Z');
  vi.spyOn(date, 'getTimezoneOffset').mockReturnValue(offset);
  expect(localTimestamp(date)).toBe(expected);
});
