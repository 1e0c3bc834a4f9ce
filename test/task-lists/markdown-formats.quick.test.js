import { describe, expect, test } from 'vitest';
import { listAt } from './markdown-lists.js';

const because = (words) => expect.stringContaining(words);

describe('Spec Kit', () => {
  const specKit = (lines, files) => listAt('specs/001-loans/tasks.md', lines, files);

  test('a task has its id, words, paths and story, and the documents beside it are context', () => {
    const list = specKit(
      [
        '# Tasks: optional fines',
        '## Phase 3: Lend a book',
        '**Independent Test**: a lent book shows as out',
        '- [X] T007 [P] [US1] Add the Loan record in src/loan.py',
        '- [ ] **T008** [US1] Serve /api/loans from',
        '  `src/desk.py`',
        '  - [ ] Refuse a second loan',
        '- [ ] T008a: Log it',
      ],
      {
        'specs/001-loans/plan.md': '',
        'specs/001-loans/contracts/api.yaml': '',
        'specs/001-loans/checklists/ux.md': '- [ ] CHK001 Clear?',
        '.specify/memory/constitution.md': '',
      },
    );

    expect(list).toMatchObject({ format: 'spec-kit', name: '001-loans', notTaken: [] });
    expect(list.states).toEqual({ T007: 'done', T008: 'open', T008a: 'open' });
    expect(list.task.T008).toMatchObject({
      title: 'Serve /api/loans from `src/desk.py`',
      paths: ['src/desk.py'],
      line: 5,
      criteria: [],
    });
    expect(list.task.T008.details).toMatch(/^- Refuse a second loan\n\nPart of: Phase 3.*shows as out$/s);
    expect(list.task.T008a.criteria).toEqual(['a lent book shows as out']);
    expect(list.documents).toEqual([
      'specs/001-loans/plan.md',
      'specs/001-loans/contracts/api.yaml',
      '.specify/memory/constitution.md',
    ]);
  });

  test('parallel tasks run together under one heading, unless they share a file or one names another', () => {
    const { waits } = specKit([
      '## 阶段 1',
      '- [ ] T001 Set up',
      '- [ ] T002 [P] Add src/a.py',
      '- [ ] T003 [P] Add src/b.py',
      '- [ ] T004 [P] 修改a.py中的函数',
      '- [ ] T005 [P] Add src/c.py (depends on T003)',
      '- [ ] T006 [P] Add src/d.py',
      '- [ ] T007 [P] Add src/e.py',
      '## 阶段 2',
      '- [ ] T008 [P] Add src/f.py',
      '## 依赖',
      '- T006 → T007',
    ]);
    expect(waits).toEqual({
      T001: '',
      T002: 'T001',
      T003: 'T001',
      T004: 'T002',
      T005: 'T003',
      T006: 'T001',
      T007: 'T006',
      T008: 'T004 T005 T007',
    });
  });

  test('the order survives finished, optional and manual tasks', () => {
    const { waits } = specKit([
      '- [ ] T001 [P] One',
      '- [x] T002 Two',
      '- [ ] T003 [P] Three',
      '- [ ] T004 (Optional) Four',
      '- [ ] T005 Manually test it',
      '- [ ] T006 Six',
    ]);
    expect(waits).toEqual({
      T001: '',
      T002: '',
      T003: 'T001',
      T004: 'T003',
      T005: 'T003 T004',
      T006: 'T003 T004 T005',
    });
  });

  test('a task that names a later one runs after it, and two that name each other keep their order', () => {
    expect(specKit(['- [ ] T001 A (depends on T002)', '- [ ] T002 B', '- [ ] T003 C']).waits).toEqual({
      T002: '',
      T001: 'T002',
      T003: 'T001',
    });
    expect(specKit(['- [ ] T001 A (depends on T002)', '- [ ] T002 B (depends on T001)']).waits).toEqual({
      T001: '',
      T002: 'T001',
    });
  });

  test('two large parallel groups are not linked each to each', () => {
    const group = (from) => Array.from({ length: 100 }, (_, index) => `- [ ] T${from + index} [P] Work`);
    const { tasks } = specKit(['## A', ...group(100), '## B', ...group(200)]);
    expect(tasks.flatMap((task) => task.dependsOn)).toHaveLength(199);
  });

  test('every line that looks like a task and is not one is named', () => {
    const list = specKit([
      '- [ ] T001 Work',
      '- [SKIP] T002 Other work',
      '- T003 Forgot the box',
      '```sh',
      '# T015 a comment',
      '- [ ] T015 An example',
      '```',
      '<!-- - [ ] T016 Hidden -->',
      '## Erfolg',
      '- [ ] Alles läuft',
      '',
      '| T017 | [ ] |',
      '',
      '- [P] tasks = different files',
      '- [x](https://example.com) is a link',
    ]);
    expect(Object.keys(list.states)).toEqual(['T001']);
    expect(list.reasons).toEqual({
      2: '[SKIP] is not a box.',
      3: because('no box'),
      6: because('code block'),
      8: because('comment'),
      10: because('no task id'),
      12: because('not at the start'),
      14: '[P] is not a box.',
    });
  });

  test("a tick takes the file's own letter, and the right one of two tasks with one id", async () => {
    expect(await specKit(['- [ ] T001 One', '  - [ ] A detail']).tick('T001')).toEqual(['- [X] T001 One']);
    const list = specKit(['- [x] T001 One', '- [ ] T002 Two', '- [ ] T002 Again']);
    expect(list.tasks.map((task) => task.dependsOn)).toEqual([[], [], [1]]);
    expect(await list.tick('T002')).toEqual(['- [x] T002 Two', '- [x] T002 Again']);
  });
});

describe('Kiro', () => {
  const kiro = (lines, files) => listAt('.kiro/specs/loans/tasks.md', lines, files);
  const LOANS = [
    '- [-] 1. Loans',
    '  - _Requirements: 1.1_',
    '  - [x] 1.1 Store a loan',
    '  - [~] 1.2 List loans',
    '    - Create `src/list.ts`',
    '    - _Requirements: 1.2, 2.1_',
    '  - [ ]* 1.3 Test overdue loans',
    '- [ ] 2. Checkpoint - Ensure all tests pass',
    '- [ ] 3. Fines',
    '  - Create `src/fine.ts`',
    '  - [ ] 3.1 Round them',
    '- [x] 4. Reminders',
    '-   [ ] 4.1 Send one',
    '- Use `src/mail.ts`',
  ];

  test('subtasks nest by id, a parent with work of its own is a task, and a ticked parent hides nothing', () => {
    const requirements = [
      '### 需求 1',
      '#### 验收标准',
      '1. One',
      '2. WHEN asked',
      '   THEN list',
      '### 需求 2',
      '1. Sorted',
    ];
    const list = kiro(LOANS, { '.kiro/specs/loans/requirements.md': requirements, '.kiro/steering/tech.md': '' });

    expect(list.states).toEqual({ 1.1: 'done', 1.2: 'open', 1.3: 'optional', 3: 'open', 3.1: 'open', 4.1: 'open' });
    expect(list.waits).toMatchObject({ 1.2: '', 3: '1.2 1.3', 3.1: '3', 4.1: '3.1' });
    expect(list.task['1.2']).toMatchObject({ paths: ['src/list.ts'], criteria: ['WHEN asked THEN list', 'Sorted'] });
    expect(list.task['4.1']).toMatchObject({ paths: ['src/mail.ts'], details: because('Part of: 4 Reminders') });
    expect(list.reasons).toEqual({ 1: because('groups'), 8: because('checkpoint') });
    expect(list.documents).toEqual(['.kiro/specs/loans/requirements.md', '.kiro/steering/tech.md']);
  });

  test('a parent is ticked with its last required subtask, but never for work of its own that has not landed', async () => {
    const list = kiro(LOANS);
    expect(await list.tick('1.2')).toEqual(['- [x] 1. Loans', '  - [x] 1.2 List loans']);
    expect(await list.tick('1.3')).toEqual(['  - [x]* 1.3 Test overdue loans']);
    expect(await list.tick('3.1')).toEqual(['  - [x] 3.1 Round them']);
    expect(await list.tick('3')).toEqual(['- [x] 3. Fines']);
  });

  test('a parent with nothing but its tests below it is work', () => {
    const list = kiro([
      '- [ ] 1. Store loans',
      '  - [ ]* 1.1 Propiedades',
      '- [ ] 2. List loans',
      '  - [ ] 2.1 Write unit tests',
    ]);
    expect(list.states).toEqual({ 1: 'open', 1.1: 'optional', 2: 'open', 2.1: 'open' });
  });

  test('a line that was written twice is one task', () => {
    const list = kiro(['- [-] 1. Loans', '', '- [ ] 1. Loans', '  - Create `src/loan.ts`']);
    expect(list).toMatchObject({ tasks: [{ line: 3 }], reasons: { 1: because('same task') } });
  });

  test('waves give the order, and a task that they leave out keeps its place', () => {
    const waves = [
      ['1.1', '2.1'],
      ['1.2', '2.2'],
    ].map((tasks, id) => ({ id, tasks }));
    const lines = [
      '- [ ] 1. A',
      '  - [ ] 1.1 a',
      '  - [ ] 1.2 b',
      '- [ ] 2. B',
      '  - Create b.ts',
      '  - [ ] 2.1 c',
      '  - [ ] 2.2 d',
      '- [ ] 3. C',
      '## 图',
      '```json',
    ];

    expect(kiro([...lines, JSON.stringify({ waves }), '```']).waits).toEqual({
      2: '',
      1.1: '2',
      2.1: '2',
      1.2: '1.1 2.1',
      2.2: '2 1.1 2.1',
      3: '1.2 2.2',
    });
    expect(kiro([...lines, '{"waves": [', '```']).waits).toMatchObject({ 1.2: '1.1', 2: '1.2' });
  });

  test("cc-sdd's marks are read, and a requirement's number is no task's", () => {
    const list = kiro([
      '- [ ] 1. A',
      '- [ ] 1.1 (P) Lock (after 2 attempts)',
      '- [ ] 1.2 (P) b',
      '  - _Requirements: 1.1_',
      '- [ ] 1.3 (P) c',
      '  - _Depends: 1.1_',
      '- [ ] 2. B',
    ]);
    expect(list.waits).toEqual({ 1.1: '', 1.2: '', 1.3: '1.1', 2: '1.2 1.3' });
    expect(list.task['1.2'].title).toBe('b');
  });
});

describe('OpenSpec', () => {
  const openSpec = (lines, files) => listAt('openspec/changes/loans/tasks.md', lines, files);

  test('every box counts, in order, and a parent is ticked with its last subtask', async () => {
    const list = openSpec(
      [
        '## 1. Loans',
        '- [ ] 1.1 Store',
        '  * [ ] 1.1.1 Table',
        '  * [] Index',
        '- [~] 1.2 Export',
        '- [ ] Show the date',
        '## Success Criteria',
        '- [ ] It is fast',
      ],
      {
        'openspec/changes/loans/proposal.md': '',
        'openspec/changes/loans/specs/desk/spec.md': '',
        'openspec/config.yaml': '',
      },
    );

    expect(list.states).toEqual({ '1.1.1': 'open', Index: 'open', 1.2: 'on hold', 'Show the date': 'open' });
    expect(list.reasons).toEqual({ 2: because('groups'), 8: because('criterion') });
    expect(list.documents).toHaveLength(3);
    expect(await list.tick('1.1.1')).toEqual(['  * [x] 1.1.1 Table']);
    expect(await list.tick('Index')).toEqual(['- [x] 1.1 Store', '  * [x] Index']);
  });

  test('a list without boxes has no tasks, and says why', () => {
    expect(openSpec(['1. Store', '2. List'])).toMatchObject({
      tasks: [],
      reasons: { 1: because('no box'), 2: because('no box') },
    });
  });
});

describe("Ralph's check lists", () => {
  const PLAN = [
    '## High Priority',
    '- [ ] Store',
    '## Future Enhancements',
    '### Sharing',
    '- [ ] Share',
    '## Später',
    '- [ ] Print',
  ];

  test('some sections are optional, and .ralphrc says which', () => {
    expect(listAt('.ralph/fix_plan.md', PLAN).states).toEqual({ Store: 'open', Share: 'optional', Print: 'open' });
    const list = listAt('.ralph/fix_plan.md', PLAN, {
      '.ralphrc': 'OPTIONAL_SECTIONS="später, Icebox"',
      '.ralph/PROMPT.md': '',
      'specs/a.md': '',
    });
    expect(list.states).toEqual({ Store: 'open', Share: 'open', Print: 'optional' });
    expect(list.documents).toEqual(['.ralph/PROMPT.md', 'specs/a.md']);
  });

  test('a heading may be the task, with boxes for its criteria', async () => {
    const list = listAt('IMPLEMENTATION_PLAN.md', [
      '# Plan',
      '### ✅ Task 1: Store',
      '- [ ] It is kept',
      '### Task 2: List',
      'In src/list.go',
      '#### Kriterien',
      '- [ ] It is sorted',
      '- [ ] Manual test on a phone',
      '### Task 3: Print',
    ]);

    expect(list.states).toEqual({ 1: 'done', 2: 'open' });
    expect(list.task[2]).toMatchObject({ title: 'List', criteria: ['It is sorted'], paths: ['src/list.go'] });
    expect(list.reasons).toEqual({ 3: because('finished'), 8: because('manual'), 9: because('no box') });
    expect(await list.tick('2')).toEqual(['- [x] It is sorted']);
  });

  test('a check mark after a heading finishes it, and one that only decorates it does not', () => {
    const { states } = listAt('fix_plan.md', [
      '# Plan',
      '## Store ✅',
      '- [ ] It is kept',
      '## ✅ To do',
      '- [ ] List',
    ]);
    expect(states).toEqual({ Store: 'done', List: 'open' });
  });

  test("boxes below a task's criteria label are part of it", async () => {
    const list = listAt('@fix_plan.md', ['- [ ] Store', '  - Acceptance criteria:', '    - [ ] It is kept']);
    expect(list.states).toEqual({ Store: 'open' });
    expect(await list.tick('Store')).toHaveLength(2);
  });
});

test.each([
  [
    'manual',
    [
      'Manually verify the page',
      'Manual QA on a phone',
      'Manual screen reader testing',
      'Drag a card (needs manual testing)',
      '**Manual**: rotate the key',
      '[MANUAL] Buy a domain',
      'Test the flow manually',
      '手动测试登录',
      'Keep CI green for two weeks',
    ],
  ],
  ['optional', ['(Optional) Add a cache', 'Optional: add a cache', 'Add a cache (optional)', '添加缓存（可选）']],
  ['on hold', ['Add a cache (deferred to v2)']],
  ['dropped', ['~~Add a cache~~']],
  [
    'open',
    [
      'Add a manual refresh button',
      'Write the user manual',
      'Manual entry form for loans',
      'Implement manual review queue',
      'Test that a sync can be started manually',
      'Document manual testing',
      'Add optional parameters',
      'Add a due date (optional) to the form',
      'Add a status (cancelled, lent)',
      'Add a mode (manual/automatic)',
      'Implement checkpoint saving',
      'Checkpoint manager for training',
      'Load deferred scripts',
      '*Really* fix it',
    ],
  ],
])('a task is %s by its words', (state, titles) => {
  const { states } = listAt(
    'todo.md',
    titles.map((title) => `- [ ] ${title}`),
  );
  expect(states).toEqual(Object.fromEntries(titles.map((title) => [title, state])));
});
