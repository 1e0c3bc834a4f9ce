import { expect, test } from 'vitest';
import { BIN, codesOf, FIX_AND_ANSWER, SUM_FILES, sandbox } from '../../support/sandbox.js';
import { DRAFT, planFiles, stepText } from './planning-support.js';

const approve = (box) => box.json(['phase', 'approve', 'sum']);
const lint = (box, ...args) => box.json(['phase', 'lint', ...args]);

test('a folder with no draft is already approved, and an unknown name is an error', async () => {
  const box = sandbox({ files: planFiles('phases/sum', [{ step: 1, text: null }]) });

  expect(await approve(box)).toMatchObject({ exit: 0, outcome: 'already-approved' });
  expect(await box.json(['phase', 'approve', 'sun'])).toMatchObject({
    exit: 2,
    error: { message: expect.stringContaining('There are: sum') },
  });
  expect(box.git('status', '--short')).toBe('');
});

test('an approved draft is not written again over edits to the plan, and an edited one needs approval again', async () => {
  const box = sandbox({ files: planFiles(DRAFT, [{ step: 0, status: 'completed', summary: 'Claimed' }]) });
  await approve(box);
  expect(JSON.parse(box.read('phases/sum/index.json')).steps).toEqual([{ step: 0, name: 'part-0', status: 'pending' }]);

  box.write('phases/sum/step0.md', 'Edited in place.');
  expect((await approve(box)).outcome).toBe('already-approved');
  expect(box.read('phases/sum/step0.md')).toBe('Edited in place.');

  box.write(`${DRAFT}/step0.md`, stepText('Revised.'));
  const { written, backup } = await approve(box);
  expect(written).toEqual(['phases/sum/step0.md']);
  expect(box.read(`${backup}/step0.md`)).toBe('Edited in place.');
});

test('a revision keeps completed steps, unknown keys, line endings and the files of dropped steps', async () => {
  const steps = [
    { step: 0, status: 'completed', summary: '끝' },
    { step: 1, status: 'blocked', owner: 'kim' },
    { step: 2 },
  ];
  const box = sandbox({
    files: {
      ...planFiles('phases/sum', steps, { phase: 'other', team: 'a', completed_at: 'then' }),
      ...planFiles(DRAFT, [{ step: 1, name: 'better', text: stepText('Better.') }, { step: 3 }], { phase: 'sum' }),
      'phases/index.json': '{"v": 1, "phases": [{"dir": "sum", "status": "completed", "completed_at": "then"}]}',
    },
  });
  box.write('phases/sum/index.json', box.read('phases/sum/index.json').replaceAll('\n', '\r\n'));

  expect(codesOf((await approve(box)).warnings)).toEqual(['STEP_NOT_PENDING']);
  expect(JSON.parse(box.read('phases/sum/index.json'))).toEqual({
    phase: 'other',
    team: 'a',
    steps: [
      { ...steps[0], name: 'part-0' },
      { ...steps[1], name: 'better' },
      { step: 3, name: 'part-3', status: 'pending' },
    ],
  });
  expect(box.read('phases/sum/index.json')).not.toMatch(/[^\r]\n/);
  expect(box.read('phases/index.json')).toBe('{"v": 1, "phases": [{"dir": "sum", "status": "pending"}]}');
  expect(box.read('phases/sum/step2.md')).toBe(stepText());
});

test('a revision may repeat a completed step, but not change it', async () => {
  const draft = planFiles(DRAFT, [{ step: 0, text: stepText('Changed.') }, { step: 1 }]);
  const box = sandbox({ files: { ...planFiles('phases/sum', [{ step: 0, status: 'done' }]), ...draft } });

  expect(await approve(box)).toMatchObject({ exit: 3, error: { code: 'STEP_COMPLETED' } });
  expect(box.git('status', '--short')).toBe('');

  box.write(`${DRAFT}/step0.md`, stepText());
  expect((await approve(box)).written).toEqual(['phases/sum/step1.md', 'phases/sum/index.json', 'phases/index.json']);
});

test('a top index that is not understood is left as it is', async () => {
  const box = sandbox({ files: { ...planFiles(DRAFT, [{ step: 0 }]), 'phases/index.json': '["mine"]' } });

  expect(await approve(box)).toMatchObject({ exit: 0, warnings: [{ code: 'LISTING_UNCHANGED' }] });
  expect(box.read('phases/index.json')).toBe('["mine"]');
});

test('a worker cannot approve', async () => {
  const box = sandbox({ files: { ...SUM_FILES, ...planFiles(DRAFT, [{ step: 0 }]) } });
  box.worker(`
    const { spawnSync } = await import('node:child_process');
    signal('said', spawnSync(process.execPath, [${JSON.stringify(BIN)}, 'phase', 'approve', 'sum']).stderr);
    ${FIX_AND_ANSWER}`);

  await box.run();
  expect(await box.signalled('said')).toContain('NESTED_DISPATCH');
  expect(box.has('phases')).toBe(false);
});

test('lint reports every error at once, and passes over steps that will not run', async () => {
  const steps = [
    { step: 0, status: 'completed', text: null },
    { step: 1, text: null },
    { step: 2, text: stepText().replace('expect_red', 'expect_rde') },
    { step: 3, text: stepText().replace('```sh', '```json') },
  ];
  const box = sandbox({ files: { ...planFiles('phases/sum', steps), 'phases/bad/index.json': '{' } });

  const { exit, phases } = await lint(box);
  expect(exit).toBe(2);
  expect(phases.map(({ findings }) => findings.map(({ severity, step }) => `${severity} ${step}`))).toEqual([
    ['error null'],
    ['error 1', 'error 2', 'error 3'],
  ]);
  expect(codesOf(phases[1].findings)).toEqual(['STEP_FILE_MISSING', 'STEP_INVALID', 'NO_COMMANDS']);
});

test('lint warns of each thing that a step leaves out, knows Korean headings, and fails on warnings only when strict', async () => {
  const commands = '## Acceptance Criteria\n```bash\nmake test\n```\n';
  const expected = [
    [
      `# Bare\nAs discussed.\nexpect_red: true\n${commands}`,
      'STRAY_KEY NO_READING NO_SCOPE NO_RED NO_EXPECT_RED NO_GREEN NO_REPORT NO_FORBIDDEN NOT_STANDALONE',
    ],
    [
      `# 합계\n## 읽어야 할 파일\n## 작업\n### 테스트\n${commands}## 검증 절차\n\`index.json\` 갱신\n## 금지사항\n`,
      'NO_SCOPE NO_EXPECT_RED',
    ],
    [stepText().replace('src/sum.js,', 'src/db/**, src/ui/**, package.json,'), 'SEVERAL_MODULES'],
    [stepText().replace('true', 'false').replace('## RED', ''), ''],
    [stepText().replace('[src/sum.js, test]\nexpect_red: true', 'docs'), ''],
  ];
  const box = sandbox({
    files: planFiles(
      DRAFT,
      expected.map(([text], step) => ({ step, text })),
    ),
  });

  const { exit, phases } = await lint(box, 'sum');
  const found = expected.map((_, number) =>
    codesOf(phases[0].findings.filter(({ step }) => step === number)).join(' '),
  );
  expect(found).toEqual(expected.map(([, codes]) => codes));
  expect([exit, (await lint(box, '--strict')).exit, (await lint(box, 'other')).exit]).toEqual([0, 2, 2]);
});
