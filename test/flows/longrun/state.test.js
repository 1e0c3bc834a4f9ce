import fs from 'node:fs';
import { expect, test } from 'vitest';
import { longrunBox, OBJECTIVE, STATE } from '../../support/longrun.js';
import { FIX, SUM_CHECK, SUM_FILES } from '../../support/sandbox.js';

const PAGES = ['blockers.md', 'decisions.md', 'progress.md', 'roadmap.md', 'state.json', 'test-log.md'];
const archives = (box) =>
  fs.readdirSync(box.path('.codex-longrun/archive')).map((name) => `.codex-longrun/archive/${name}`);

const WRECKS = {
  'deletes the folder': ["fs.rmSync('.codex-longrun', { recursive: true });", 'is gone'],
  'puts a file in its place': [
    "fs.rmSync('.codex-longrun', { recursive: true }); write('.codex-longrun', 'x');",
    'is gone',
  ],
  'cuts the state short': [`write('${STATE}', '{"objective": ');`, 'state.json'],
  'drops a key': ['setState({ known_bugs: undefined });', '"known_bugs" is missing'],
  'invents a status': ["setState({ phase_status: 'winning' });", 'must be one of'],
  'is done with blockers': ["setState({ phase_status: 'done', blockers: ['x'] });", 'while "blockers" has entries'],
  'changes the objective': ["setState({ objective: 'Rest', phase_status: 'done' });", 'may not be changed'],
  'empties a log': ["write('.codex-longrun/progress.md', '');", 'has been emptied'],
};

test.each(Object.keys(WRECKS))(
  'when a worker %s, the last good state is restored and the next is told',
  async (name) => {
    const [wreck, reason] = WRECKS[name];
    const box = await longrunBox(
      `if (round === 1) { setState({ known_bugs: ['One'] }); write('.codex-longrun/progress.md', 'Began.'); }
     if (round === 2) { ${FIX} ${wreck} }
     if (round === 3) claimDone();`,
      { files: { ...SUM_FILES, '.gitignore': name.length % 2 ? '.codex-longrun/' : '' } },
    );

    const ended = await box.supervise();
    expect(ended).toMatchObject({ exit: 0, iterations: 3, changedFiles: ['src/sum.js'] });
    expect(await box.json(['await', ended.history[1].runId])).toMatchObject({ workerError: { code: 'STATE_INVALID' } });
    expect(box.prompt(3)).toContain(reason);
    expect(box.state()).toMatchObject({ objective: OBJECTIVE, known_bugs: ['One'] });
    expect(box.read('.codex-longrun/progress.md')).toBe('Began.');
  },
);

test('init writes a valid folder, and replaces one only by force, into the archive', async () => {
  const box = await longrunBox('');
  expect(await box.longrun('validate')).toMatchObject({ exit: 2, error: { code: 'STATE_MISSING' } });
  expect(await box.longrun('init', '--objective', ' ')).toMatchObject({ exit: 2 });

  await box.json(['longrun', 'init', '--objective', '第一', '--project', 'repo'], { cwd: box.root });
  expect(fs.readdirSync(box.path('.codex-longrun')).sort()).toEqual(PAGES);
  expect(await box.json(['longrun', 'validate'], { cwd: box.path('src') })).toMatchObject({ exit: 0, warnings: [] });
  expect(await box.longrun('status')).toMatchObject({ status: 'not-started', objective: '第一' });
  expect(await box.longrun('init', '--objective', 'Second')).toMatchObject({
    exit: 3,
    error: { code: 'STATE_EXISTS' },
  });

  const first = box.read(STATE);
  await box.longrun('init', '--objective', 'Second', '--force');
  expect(archives(box).map((folder) => box.read(`${folder}/state.json`))).toEqual([first]);
});

test('unfinished state is kept for its objective, and refused for another without --force-init', async () => {
  const box = await longrunBox("write('r' + round, ''); setState({ known_bugs: ['Round ' + round] });");
  const other = ['run', '--objective', 'Other', '--max-iterations', '1'];
  await box.supervise('--max-iterations', '1');

  expect(await box.supervise('--max-iterations', '1')).toMatchObject({ code: 'MAX_ITERATIONS', iterations: 2 });
  expect(await box.longrun(...other)).toMatchObject({ exit: 3, error: { code: 'OBJECTIVE_DIFFERS' } });
  expect(box.has('.codex-longrun/archive')).toBe(false);

  expect(await box.longrun(...other, '--force-init')).toMatchObject({ objective: 'Other', iterations: 1, checks: [] });
  expect(box.read(`${archives(box)[0]}/state.json`)).toContain('Round 2');
});

test('blocked state is archived and started anew when the objective is given', async () => {
  const box = await longrunBox(`${FIX} claimDone();`);
  await box.longrun('init', '--objective', OBJECTIVE);
  box.setState({ phase_status: 'blocked', blockers: ['No key'] });

  expect(await box.supervise()).toMatchObject({ exit: 0 });
  expect(box.read(`${archives(box)[0]}/state.json`)).toContain('No key');
});

test('state that a person has broken is explained and left as it is', async () => {
  const box = await longrunBox('');
  await box.supervise('--max-iterations', '1');
  box.setState({ next_actions: 'one', phase_status: 'nearly' });
  const broken = box.read(STATE);

  for (const outcome of [await box.longrun('validate'), await box.supervise()])
    expect(outcome).toMatchObject({ exit: 2, error: { message: expect.stringMatching(/must be a list.*"nearly"/) } });
  expect((await box.longrun('doctor')).checks).toContainEqual(
    expect.objectContaining({ name: 'state', status: 'failed' }),
  );
  expect(box.read(STATE)).toBe(broken);
});

test("an existing folder keeps its keys, order, mark and line endings, and an agent's `complete` is a claim", async () => {
  const box = await longrunBox(
    `${FIX} write('${STATE}', fs.readFileSync('${STATE}', 'utf8').replace('"testing"', '"complete"'));`,
  );
  const state = { 备注: '保留', done_criteria: [], objective: OBJECTIVE, current_phase: 'P1', phase_status: 'testing' };
  const lists = { completed_phases: [], next_actions: [], tests_run: [{ command: 'x' }], known_bugs: [], blockers: [] };
  const saved = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
  box.write(STATE, saved(JSON.stringify({ ...state, ...lists, last_verified_at: '' }, null, 4)));
  box.write('.codex-longrun/test-log.md', saved('# 日志\n'));

  expect(await box.longrun('validate')).toMatchObject({ exit: 0, warnings: [{ code: 'PAGES_MISSING' }] });
  expect(await box.longrun('run', '--verify', SUM_CHECK)).toMatchObject({ exit: 0 });
  expect(
    box.read(STATE).startsWith(saved(JSON.stringify({ ...state, phase_status: 'done' }, null, 4).slice(0, -2))),
  ).toBe(true);
  for (const file of [STATE, '.codex-longrun/test-log.md']) expect(box.read(file)).not.toMatch(/[^\r]\n/);
});

test.each([
  ['is in GBK', Buffer.from([0x23, 0x20, 0xc8, 0xd5, 0xd6, 0xbe]), /progress.md is not UTF-8/],
  ['is over 8 MiB', Buffer.alloc(8 * 1024 * 1024 + 1, 'x'), /progress.md.*8 MiB/],
])('a page that %s is refused before any worker starts', async (_, content, cause) => {
  const box = await longrunBox('');
  await box.longrun('init', '--objective', OBJECTIVE);
  box.write('.codex-longrun/progress.md', content);

  for (const outcome of [await box.longrun('validate'), await box.supervise('--max-iterations', '1')])
    expect(outcome).toMatchObject({ exit: 2, error: { message: expect.stringMatching(cause) } });
  expect(fs.readFileSync(box.path('.codex-longrun/progress.md')).equals(content)).toBe(true);
  expect(box.has('../signals/prompt-1')).toBe(false);
});

test('a notebook that another tool has written is headed by what it says, and is not called verified', async () => {
  const box = await longrunBox('');
  await box.longrun('init', '--objective', 'Theirs');

  for (const [written, status] of [
    ['complete', 'done-unverified'],
    ['blocked', 'blocked'],
    ['testing', 'interrupted'],
  ]) {
    box.setState({ phase_status: written });
    expect(await box.longrun('report')).toMatchObject({
      status,
      verified: false,
      report: expect.stringContaining(`# Long run: ${status}`),
    });
  }
});
