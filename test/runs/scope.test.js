import fs from 'node:fs';
import { expect, test } from 'vitest';
import { codesOf, FIX, FIX_AND_ANSWER, SUM_CHECK, SUM_FILES, sandbox } from '../support/sandbox.js';

const rulesOf = ({ violations }) => Object.fromEntries(violations.map(({ path, rule }) => [path, rule]));

test('a commit, a rename, a mode bit and an edit to .env are all named, whatever the worker claims', async () => {
  const box = sandbox({
    files: { ...SUM_FILES, 'old.txt': 'old', 'run.sh': 'true', '.gitignore': '.env\n', '.env': 'GREETING=hello\n' },
  });
  box.worker(`
    write('README.md', 'Committed.'); git('commit', '-qm', 'sneak', 'README.md');
    fs.renameSync('old.txt', 'new.txt');
    fs.chmodSync('run.sh', 0o755);
    write('.env', 'GREETING=farewell');
    ${FIX_AND_ANSWER}`);

  const result = await box.run();

  expect(result).toMatchObject({ exit: 1, workerError: { code: 'SCOPE_VIOLATION' }, commands: [] });
  expect(rulesOf(result)).toEqual({
    '.env': 'protected',
    'README.md': 'outside-scope',
    'new.txt': 'outside-scope',
    'old.txt': 'outside-scope',
    'run.sh': 'outside-scope',
  });
  for (const path of Object.keys(rulesOf(result))) expect(result.workerError.message).toContain(path);
  expect(result.workerError.message).toContain('cannot tell');
  expect(codesOf(result.warnings)).toEqual(['HEAD_MOVED']);
  expect(codesOf(result.discrepancies)).toEqual(['UNCLAIMED_CHANGE']);
  expect(box.read(result.patchArtifact)).not.toMatch(/hello|farewell/);
});

test("earlier edits, caches and what the checks write are not the worker's doing", async () => {
  const box = sandbox();
  box.write('README.md', 'Edited before the run.');
  box.write('notes.txt', 'Untracked.');
  box.worker(`write('node_modules/x/index.js', ''); write('lib/__pycache__/x.pyc', ''); ${FIX_AND_ANSWER}`);

  const result = await box.run({ verify: [SUM_CHECK, 'mkdir coverage && touch coverage/lcov.info'] });

  expect(result).toMatchObject({
    status: 'SUCCESS',
    modifiedFiles: ['src/sum.js'],
    checkModifiedFiles: ['coverage/lcov.info'],
    baseline: { status: ' M README.md\n?? notes.txt' },
    warnings: [],
  });
});

test('overwriting a dirty file is seen though its size and modification time are the same', async () => {
  const box = sandbox();
  box.write('README.md', 'mine');
  fs.utimesSync(box.path('README.md'), 1e9, 1e9);
  box.worker(`write('README.md', 'ours'); fs.utimesSync('README.md', 1e9, 1e9); ${FIX_AND_ANSWER}`);

  expect(rulesOf(await box.run())).toEqual({ 'README.md': 'outside-scope' });
});

test('widening its own contract or editing the configuration changes no rule, and is a violation', async () => {
  const box = sandbox({ files: { ...SUM_FILES, 'agentctl.config.json': '{}' } });
  const contract = box.contract({ folder: box.path('tasks'), scope: ['src/**', 'tasks/**'] });
  box.worker(`
    const contract = ${JSON.stringify(contract)};
    write(contract, fs.readFileSync(contract, 'utf8').replace('src/**', 'README.md'));
    write('agentctl.config.json', '{"ignore": ["README.md"]}');
    write('README.md', 'Mine now.');
    ${FIX_AND_ANSWER}`);

  const result = await box.run(contract);

  expect(result.exit).toBe(1);
  expect(rulesOf(result)).toEqual({
    'README.md': 'outside-scope',
    'agentctl.config.json': 'protected',
    'tasks/core__sum__d1.pending.md': 'protected',
  });
  expect(await box.json(['verify-hash', result.runId])).toMatchObject({ exit: 6, error: { code: 'HASH_MISMATCH' } });
});

test('protected paths need to be named literally, even in a scope that covers everything', async () => {
  const box = sandbox({ config: { protected: ['secrets'] } });
  const earlier = box.contract({ folder: box.path('tasks'), task: 'earlier', task_type: 'validation', worker: 'none' });
  await box.run(earlier);
  box.worker(`
    for (const file of ['.env.local', 'web/.env', '.env.example', 'secrets/key', '.git/hooks/pre-commit']) write(file, 'x');
    write('tasks/core__earlier__d1.result.json', '{"status": "SUCCESS"}');
    write('tasks/core__next__d1.pending.md', '# A new contract');
    ${FIX_AND_ANSWER}`);

  const result = await box.run({ scope: ['**', '.env.local'] });

  expect(rulesOf(result)).toEqual({
    '.git/hooks/pre-commit': 'protected',
    'secrets/key': 'protected',
    'tasks/core__earlier__d1.result.json': 'protected',
    'web/.env': 'protected',
  });
  expect(result.modifiedFiles).toContain('.env.local');
  expect(result.modifiedFiles).not.toContain('tasks/core__next__d1.pending.md');
});

test('deny beats allow', async () => {
  const box = sandbox();
  box.worker(`write('src/keys.js', ''); ${FIX_AND_ANSWER}`);

  expect(rulesOf(await box.run({ out_of_scope: ['src/keys.js'] }))).toEqual({ 'src/keys.js': 'out-of-scope' });
});

test('a testing task may change only test files, and a validation nothing', async () => {
  const box = sandbox({ config: { testPatterns: ['checks/**'] } });
  box.worker("for (const file of ['src/a.test.js', 'checks/b.js', 'src/c.js']) write(file, taskType); answer();");

  expect(rulesOf(await box.run({ task_type: 'testing', scope: ['src', 'checks'] }))).toEqual({
    'src/c.js': 'not-a-test',
  });
  expect(Object.values(rulesOf(await box.run({ task: 'other', task_type: 'validation' })))).toEqual(
    Array(3).fill('read-only'),
  );
});

test('new ignore rules hide nothing, unless the scope allows the worker to write them', async () => {
  const hide =
    "write('.gitignore', 'out/'); write('.git/info/exclude', 'x.txt'); write('out/built.js', ''); write('x.txt', '');";
  const [forbidden, allowed] = [sandbox(), sandbox()];
  for (const box of [forbidden, allowed]) box.worker(hide + FIX_AND_ANSWER);

  const result = await allowed.run({ scope: ['src', '.gitignore'] });

  expect(Object.keys(rulesOf(await forbidden.run()))).toEqual(['.gitignore', 'out/built.js', 'x.txt']);
  expect(Object.keys(rulesOf(result))).toEqual(['x.txt']);
  expect(codesOf(result.warnings)).toEqual(['GIT_CONFIG_CHANGED', 'NEWLY_IGNORED', 'SETTINGS_NOT_ACCEPTED']);
});

test('a changed ignored file and a vanished ignored folder are warnings only', async () => {
  const box = sandbox({
    files: { ...SUM_FILES, '.gitignore': '*.db\nbuild/\n', 'data.db': 'rows', 'build/out.js': '' },
  });
  box.worker(`write('data.db', 'other rows'); fs.rmSync('build', { recursive: true }); ${FIX_AND_ANSWER}`);

  const result = await box.run();

  expect(result).toMatchObject({ status: 'SUCCESS', modifiedFiles: ['src/sum.js'] });
  expect(codesOf(result.warnings)).toEqual(['IGNORED_FILE_CHANGED', 'IGNORED_FOLDER_REMOVED']);
  expect(box.read(result.patchArtifact)).not.toContain('rows');
});

test('a workspace inside a repository is judged by itself, with a warning for changes around it', async () => {
  const box = sandbox({ files: { 'app/src/a.js': 'a\n', 'other/b.js': 'b\n' } });
  box.worker("write('src/a.js', 'A\\n'); write('../other/b.js', 'B\\n'); answer({ modifiedFiles: ['src/a.js'] });");

  const result = await box.run({ verify: ['grep A src/a.js'] }, ['--workspace', 'app']);

  expect(result).toMatchObject({ status: 'SUCCESS', modifiedFiles: ['src/a.js'] });
  expect(codesOf(result.warnings)).toEqual(['CHANGED_OUTSIDE_WORKSPACE']);
  box.git('apply', '--reverse', result.patchArtifact);
  expect(box.read('app/src/a.js')).toBe('a\n');
});

test('a violation stands through a later run, whatever its scope, until the file is put back', async () => {
  const box = sandbox({ config: { maxAttempts: 5 } });
  box.worker(`
    signal('prompt', prompt());
    if (attempt === 1) write('README.md', 'Mine.');
    if (attempt === 4) write('README.md', '# Sum\\n');
    ${FIX} answer();`);

  await box.run();
  const behaved = await box.run();
  const widened = await box.run({ scope: ['src', 'README.md'] });
  const mended = await box.run();

  expect(behaved).toMatchObject({ workerError: { code: 'SCOPE_VIOLATION' }, modifiedFiles: [] });
  expect(rulesOf(behaved)).toEqual({ 'README.md': 'outside-scope' });
  expect(rulesOf(widened)).toEqual({ 'README.md': 'outside-scope' });
  expect(await box.signalled('prompt')).toMatch(/An earlier attempt changed.*README\.md/s);
  expect(mended).toMatchObject({ status: 'SUCCESS', violations: [] });
});

test('ignoring the folder around a forbidden file does not launder it', async () => {
  const box = sandbox();
  box.worker(`if (attempt === 1) write('vendor/x.js', ''); else write('.gitignore', 'vendor/'); ${FIX} answer();`);
  const contract = { scope: ['src', '.gitignore'] };

  await box.run(contract);
  await box.run(contract);

  expect(rulesOf(await box.run(contract))).toEqual({ 'vendor/x.js': 'outside-scope' });
});

test('the running contract is protected in an ignored folder too, and an edit to one outside is warned of', async () => {
  const box = sandbox({ files: { ...SUM_FILES, '.gitignore': 'tasks/\n' } });
  const [inside, outside] = [box.contract({ folder: box.path('tasks') }), box.contract({ task: 'other' })];
  box.worker(
    `fs.appendFileSync(${JSON.stringify({ sum: inside, other: outside })}[process.env.AGENTCTL_TASK_ID], 'More.'); ${FIX_AND_ANSWER}`,
  );

  expect(rulesOf(await box.run(inside))).toEqual({ 'tasks/core__sum__d1.pending.md': 'protected' });
  expect((await box.run(outside)).warnings).toMatchObject([
    { code: 'SETTINGS_NOT_ACCEPTED', message: expect.stringContaining(outside) },
    { code: 'CONTRACT_CHANGED' },
  ]);
});

test('a new branch, a dropped stash and a hook that a check installs are warned of', async () => {
  const box = sandbox();
  box.write('README.md', 'Stashed.');
  box.git('stash');
  box.worker(`git('checkout', '-qb', 'elsewhere'); git('stash', 'drop'); ${FIX_AND_ANSWER}`);

  const result = await box.run({ verify: ['touch .git/hooks/pre-commit'] });

  expect(codesOf(result.warnings)).toEqual(['HEAD_MOVED', 'STASH_CHANGED', 'CHECK_CHANGED_FILES']);
});
