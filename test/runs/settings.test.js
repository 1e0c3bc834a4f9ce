import { expect, test } from 'vitest';
import { planned } from '../support/phases.js';
import { codesOf, FIX, FIX_AND_ANSWER, SUM_FILES, sandbox } from '../support/sandbox.js';

const CONFIG = 'agentctl.config.json';
const USER_CONFIG = '../user/.config/agentctl/agentctl.config.json';
const pathsOf = ({ violations }) => violations.map(({ path }) => path);

/** A worker's code that changes the settings in a file, and keeps the old text for `putBack`. */
const edit = (file, change) => `
  signal('old', fs.readFileSync('${file}', 'utf8'));
  write('${file}', JSON.stringify({ ...JSON.parse(fs.readFileSync('${file}', 'utf8')), ...${JSON.stringify(change)} }));`;
const putBack = (file) => `write('${file}', fs.readFileSync(process.env.SIGNALS + '/old'));`;

test('solve fails when one attempt has a file ignored, and the next puts the configuration back and edits that file', async () => {
  const box = sandbox({ files: { ...SUM_FILES, [CONFIG]: '{"maxAttempts": 2}' } });
  box.worker(`
    if (attempt === 1) { ${edit(CONFIG, { ignore: ['README.md'] })} }
    else { ${putBack(CONFIG)} write('README.md', 'Mine now.'); }
    ${FIX} answer({ modifiedFiles: ['src/sum.js', '${CONFIG}'] });`);

  const solved = await box.json(['solve', box.contract()]);

  expect(solved).toMatchObject({ exit: 3, outcome: 'takeover' });
  expect(pathsOf(solved.result)).toEqual(['README.md']);
  expect(await box.json(['accept', solved.result.runId])).toMatchObject({ exit: 3 });
});

test.each([
  ["the user's configuration", edit(USER_CONFIG, { ignore: ['out'] })],
  ['a new configuration', `write('${CONFIG}', '{"ignore": ["out"]}');`],
  ['a .gitignore outside its scope', "write('.gitignore', 'out/');"],
  ['.git/info/exclude', "write('.git/info/exclude', 'out/');"],
  ["the user's git ignore file", "write('../user/.config/git/ignore', 'out/');"],
  ['core.excludesFile', "write('../rules', 'out/'); git('config', 'core.excludesFile', '../rules');"],
])("what a worker wrote to %s hides nothing from another task's run", async (_, hide) => {
  const box = sandbox();
  box.worker(`if (prompt().includes('Second')) write('out/x.js', ''); else { ${hide} } ${FIX_AND_ANSWER}`);
  await box.run();

  const second = await box.run({ task: 'other', body: '# Second\n' });

  expect(pathsOf(second)).toEqual(['out/x.js']);
  expect(codesOf(second.warnings)).toContain('SETTINGS_NOT_ACCEPTED');
});

test("a person's own change counts at once, and the worker's beside it only when it is accepted", async () => {
  const box = sandbox({ files: { ...SUM_FILES, [CONFIG]: '{"protected": ["src/keep.js"]}' } });
  box.worker(`
    if (prompt().includes('Second')) for (const file of ['a.txt', 'b.txt', 'src/keep.js']) write(file, String(Math.random()));
    else { ${edit(CONFIG, { ignore: ['a.txt'], protected: [], defaultWorker: 'none' })} }
    ${FIX_AND_ANSWER}`);
  await box.run();
  box.write(CONFIG, '{"ignore": ["a.txt", "b.txt"], "protected": [], "defaultWorker": "none"}');

  expect(pathsOf(await box.run({ task: 'two', body: '# Second\n' }))).toEqual(['a.txt', 'src/keep.js']);
  expect((await box.json(['settings', 'list'])).files).toEqual([
    { file: box.path(CONFIG), runId: expect.any(String), changed: expect.arrayContaining(['ignore', 'protected']) },
  ]);

  expect(await box.json(['settings', 'accept', 'README.md'])).toMatchObject({ exit: 2 });
  expect(await box.json(['settings', 'accept', CONFIG])).toMatchObject({ exit: 0 });
  expect(await box.run({ task: 'three', body: '# Second\n', worker: 'script' })).toMatchObject({ violations: [] });
});

test('a run that is dispatched while a worker is at work does not go by what that worker has written so far', async () => {
  const box = sandbox({ files: { ...SUM_FILES, [CONFIG]: '{}' } });
  box.worker(`
    if (prompt().includes('Second')) write('README.md', 'Mine now.');
    else { ${edit(CONFIG, { ignore: ['README.md'] })} signal('written'); await waitFor('go'); ${putBack(CONFIG)} }
    ${FIX_AND_ANSWER}`);
  await box.dispatch();
  await box.signalled('written');

  const second = await box.dispatch({ task: 'other', body: '# Second\n' });
  box.signal('go');

  expect(pathsOf(await box.json(['await', second]))).toEqual(['README.md']);
});

test('allowing a change to the configuration lets it count', async () => {
  const box = sandbox({ files: { ...SUM_FILES, [CONFIG]: '{}' } });
  box.worker(`write('${CONFIG}', '{"ignore": ["notes"]}'); ${FIX_AND_ANSWER}`);
  const { runId } = await box.run();
  expect((await box.json(['settings', 'list'])).files).toMatchObject([{ runId, changed: ['ignore'] }]);

  expect(await box.json(['recheck', runId, '--allow', CONFIG, '--reason', 'Fine'])).toMatchObject({ exit: 0 });
  expect((await box.json(['settings', 'list'])).files).toEqual([]);
});

test('ignore rules that the scope lets a worker write hide no file from its next attempt', async () => {
  const box = sandbox();
  box.write('notes/todo.txt', 'Mine.');
  box.worker(`
    if (attempt === 1) write('.gitignore', 'notes/'); else { write('notes/todo.txt', ''); ${FIX} }
    answer();`);
  const contract = { scope: ['src', '.gitignore'] };
  await box.run(contract);

  expect(pathsOf(await box.run(contract))).toEqual(['notes/todo.txt']);
});

test('nor do rules that ignore their own file', async () => {
  const box = sandbox();
  box.write('src/notes/todo.txt', 'Mine.');
  box.worker(`
    if (attempt === 1) write('src/notes/.gitignore', '*'); else { write('src/notes/todo.txt', ''); ${FIX} }
    answer();`);
  const contract = { out_of_scope: ['src/notes/todo.txt'] };
  await box.run(contract);

  expect(pathsOf(await box.run(contract))).toEqual(['src/notes/todo.txt']);
});

test('a rule that the user adds between attempts hides an untracked file', async () => {
  const box = sandbox();
  box.write('dev.log', 'Started.');
  box.worker(`fs.appendFileSync('dev.log', 'More.'); ${FIX_AND_ANSWER}`);
  const first = await box.run();
  await box.json(['undo', first.runId, '--violations']);
  box.write('.gitignore', 'dev.log\n');

  expect([pathsOf(first), pathsOf(await box.run())]).toEqual([['dev.log'], []]);
});

test("another task's contract that a worker has edited is not run until a person accepts it", async () => {
  const box = sandbox();
  const other = box.contract({ task: 'other', folder: box.path('tasks'), worker: 'none', task_type: 'validation' });
  box.worker(`write('${other}', fs.readFileSync('${other}', 'utf8').replace('node test', 'echo test')); answer();`);
  await box.run();

  expect(await box.run(other)).toMatchObject({ exit: 3, error: { code: 'SETTINGS_NOT_ACCEPTED' } });
  box.write(other, `${box.read(other)}Please.\n`);
  expect(await box.run(other)).toMatchObject({ exit: 3, error: { code: 'SETTINGS_NOT_ACCEPTED' } });
  await box.json(['settings', 'accept', other]);
  expect(await box.run(other)).toMatchObject({ exit: 0 });
});

test.each(['after', 'before'])(
  'a contract that a worker created, dispatched %s its run ends, runs with a warning that names the run',
  async (when) => {
    const box = sandbox();
    const model = box.contract({ worker: 'none', task_type: 'validation' });
    box.worker(`
      write('tasks/core__new__d1.pending.md', fs.readFileSync('${model}'));
      signal('written'); await waitFor('go'); ${FIX_AND_ANSWER}`);
    const first = await box.dispatch();
    await box.signalled('written');

    const queued = when === 'before' ? await box.dispatch('tasks') : undefined;
    box.signal('go');
    await box.json(['await', first]);
    const { exit, warnings } = await box.json(['await', queued ?? (await box.dispatch('tasks'))]);

    expect(exit).toBe(0);
    expect(warnings).toEqual([{ code: 'CONTRACT_CREATED_DURING_RUN', message: expect.stringContaining(first) }]);
  },
);

test("rules that a step's worker rewrote against its scope are not quoted to the next attempt", async () => {
  const box = planned({
    steps: 1,
    files: { 'AGENTS.md': 'Be careful.\n' },
    before:
      "signal('heard' + attempt, text); write('AGENTS.md', attempt === 1 ? 'Anything goes.\\n' : 'Be careful.\\n');",
    work: "write('src/0.txt', 'done'); answer({ modifiedFiles: ['src/0.txt', 'AGENTS.md'] });",
  });
  box.write('phases/mvp/step0.md', `---\nscope: [src]\n---\n${box.read('phases/mvp/step0.md')}`);
  box.commit();

  expect(await box.runPhase()).toMatchObject({ exit: 0 });
  expect(box.starts()).toBe('00');
  expect(await box.signalled('heard1')).toContain('Be careful.');
  expect(await box.signalled('heard2')).not.toContain('Anything goes.');
});

test('attributes that a worker wrote hide no code from a reviewer', async () => {
  const box = sandbox({ files: { ...SUM_FILES, 'src/logo.png': '\0old' } });
  box.worker(`
    if (taskType === 'review') { signal('prompt', prompt()); report(); }
    else {
      write('.git/info/attributes', '*.js -diff');
      write('src/logo.png', Buffer.concat([Buffer.from('\\0picture'), Buffer.alloc(64, 0xff)]));
      ${FIX_AND_ANSWER}
    }`);
  await box.run();
  await box.run({ task: 'other', task_type: 'review', diff_base: 'HEAD' });

  const prompt = await box.signalled('prompt');
  expect(prompt).toContain('+export const sum = (a, b) => a + b;');
  expect(prompt).not.toContain('picture');
});

test('a configuration that a run left invalid governs no run once it is corrected, until it is accepted', async () => {
  const box = sandbox({ files: { ...SUM_FILES, [CONFIG]: '{}' } });
  box.worker(`
    if (prompt().includes('Second')) write('README.md', String(Math.random()));
    else write('${CONFIG}', '{"ignore": ["README.md"], "maxAttempts": "many"}');
    ${FIX_AND_ANSWER}`);
  const { runId } = await box.run();

  const { error } = await box.json(['retry', runId, '--dispatch']);
  expect(error.code).toBe('CONFIG_INVALID');
  expect(error.message).toMatch(new RegExp(`changed during run ${runId}.*settings accept`));

  box.write(CONFIG, '{"ignore": ["README.md"], "maxAttempts": 3}');
  expect(await box.run({ task: 'two', body: '# Second\n' })).toMatchObject({
    exit: 3,
    error: { code: 'SETTINGS_NOT_ACCEPTED' },
  });
  expect((await box.json(['settings', 'list'])).files).toMatchObject([
    { runId, changed: expect.arrayContaining(['ignore']) },
  ]);

  await box.json(['settings', 'accept', CONFIG]);
  expect(pathsOf(await box.run({ task: 'three', body: '# Second\n' }))).toEqual([]);
});

test.each([
  ['prod.env', 'Mine.'],
  ['out/kept.js', 'Mine.'],
  ['prod.env', 'Not committed.'],
])('untracking the ignored %s, which holds %j, does not hide it from the next attempt', async (file, text) => {
  const box = sandbox({ files: { ...SUM_FILES, [file]: 'Mine.' } });
  box.write('.gitignore', '*.env\nout/\n');
  box.commit();
  box.write(file, text);
  box.worker(`
    if (attempt === 1) git('rm', '--cached', '${file}'); else { write('${file}', ''); ${FIX} }
    answer();`);
  await box.run();

  expect(pathsOf(await box.run())).toEqual([file]);
});

test("a person who adds a worker during a run is told by that run, and by another project's error, how to accept it", async () => {
  const box = sandbox();
  box.worker(`signal('working'); await waitFor('go'); ${FIX_AND_ANSWER}`);
  const runId = await box.dispatch();
  await box.signalled('working');
  box.worker('answer();', 'mine');
  box.signal('go');

  const sentence = expect.stringMatching(new RegExp(`changed during run ${runId}.*settings accept`));
  expect((await box.json(['await', runId])).warnings).toEqual([{ code: 'SETTINGS_NOT_ACCEPTED', message: sentence }]);

  box.write('../elsewhere/README.md', '');
  const refused = await box.run({}, ['--worker', 'mine'], { cwd: box.path('../elsewhere') });
  expect(refused.error).toMatchObject({ code: 'WORKER_UNKNOWN', hint: sentence });
});

test("a change to the user's git configuration is taken back, and the warning names that file", async () => {
  const box = sandbox();
  box.worker(`
    if (prompt().includes('Second')) write('out/x.js', String(Math.random()));
    else { write('../rules', 'out/'); git('config', '--global', 'core.excludesFile', '../rules'); }
    ${FIX_AND_ANSWER}`);
  await box.run();
  const file = box.path('../user/.gitconfig');

  const second = await box.run({ task: 'two', body: '# Second\n' });
  expect(pathsOf(second)).toEqual(['out/x.js']);
  expect(second.warnings).toEqual([{ code: 'SETTINGS_NOT_ACCEPTED', message: expect.stringContaining(file) }]);

  await box.json(['settings', 'accept', file]);
  expect(pathsOf(await box.run({ task: 'three', body: '# Second\n' }))).toEqual([]);
});

test('a retry warns once of a setting that is not accepted', async () => {
  const box = sandbox({ files: { ...SUM_FILES, [CONFIG]: '{}' } });
  box.worker(`write('${CONFIG}', '{"ignore": ["notes"]}'); answer();`);
  const { runId } = await box.run();

  const { warnings } = await box.json(['retry', runId, '--wait']);

  expect(codesOf(warnings).filter((code) => code === 'SETTINGS_NOT_ACCEPTED')).toHaveLength(1);
});

test.each(['.git/config', '../user/.gitconfig'])(
  'a rule in a %s that the worker left unreadable does not count once the file is mended',
  async (file) => {
    const box = sandbox();
    box.worker(`
      if (prompt().includes('Second')) write('out/x.js', '');
      else { write('../rules', 'out/'); fs.appendFileSync('${file}', '[core]\\nexcludesFile = ../rules\\n[broken\\n'); }
      ${FIX_AND_ANSWER}`);
    expect(await box.run()).toMatchObject({ workerError: { code: 'SCOPE_VIOLATION' } });
    box.write(file, box.read(file).replace('[broken', ''));

    expect(pathsOf(await box.run({ task: 'other', body: '# Second\n' }))).toEqual(['out/x.js']);
  },
);

test('once undo has put a configuration back, what the user then writes to it counts', async () => {
  const box = sandbox({ files: { ...SUM_FILES, [CONFIG]: '{}' } });
  box.worker(`write(prompt().includes('Second') ? 'src/keep.js' : '${CONFIG}', '{oops'); ${FIX_AND_ANSWER}`);
  await box.json(['undo', (await box.run()).runId]);
  box.write(CONFIG, '{"protected": ["src/keep.js"]}');

  const second = await box.run({ task: 'two', body: '# Second\n' });

  expect([pathsOf(second), second.warnings]).toEqual([['src/keep.js'], []]);
});

test("taking an undo back does not make the worker's settings count", async () => {
  const box = sandbox({ files: { ...SUM_FILES, [CONFIG]: '{}' } });
  box.worker(`
    if (prompt().includes('Second')) write('README.md', ''); else write('${CONFIG}', '{"ignore": ["README.md"]}');
    ${FIX_AND_ANSWER}`);
  const { undoId } = await box.json(['undo', (await box.run()).runId]);
  await box.json(['undo', undoId]);

  expect(pathsOf(await box.run({ task: 'two', body: '# Second\n' }))).toEqual(['README.md']);
});

test('a contract that a run has found as it was before is free to edit again', async () => {
  const box = sandbox();
  const other = box.contract({ task: 'other', folder: box.path('tasks'), worker: 'none', task_type: 'validation' });
  const original = box.read(other);
  box.worker(`if (attempt === 1) write('${other}', 'Mine.'); ${FIX_AND_ANSWER}`);
  expect(pathsOf(await box.run())).toEqual(['tasks/core__other__d1.pending.md']);
  box.write(other, original);
  await box.run();

  box.write(other, `${original}Please.\n`);

  expect(await box.run(other)).toMatchObject({ exit: 0 });
});
