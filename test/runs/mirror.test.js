import fs from 'node:fs';
import { expect, test } from 'vitest';
import { codesOf, FIX_AND_ANSWER, SUM_FILES, sandbox } from '../support/sandbox.js';

test('research sees a copy without version control, caches, secrets or results, which is removed afterwards', async () => {
  const box = sandbox({
    files: { ...SUM_FILES, '.gitignore': 'build/\n', 'build/x.js': '', 'node_modules/y.js': '', '.env': 'A=1' },
  });
  await box.run({ folder: box.path('tasks'), task: 'earlier', task_type: 'validation', worker: 'none' });
  box.write('notes.txt', 'Not committed.');
  box.worker(`
    signal('seen', JSON.stringify({ cwd: process.cwd(), files: fs.readdirSync('.').sort(), prompt: prompt() }));
    report({ examinedFiles: ['src/sum.js'], findings: [{ severity: 'high', message: 'It subtracts.', file: 'src/sum.js', line: 1 }] });`);

  const result = await box.run({ task_type: 'research', body: `# Why?\nRead ${box.repo}/src/sum.js.\n` });

  const { cwd, files, prompt } = JSON.parse(await box.signalled('seen'));
  expect(result).toMatchObject({
    exit: 0,
    report: 'All well.',
    examinedFiles: ['src/sum.js'],
    findings: [{ severity: 'high', line: 1 }],
  });
  expect(files).toEqual(['.gitignore', 'README.md', 'notes.txt', 'package.json', 'src', 'test']);
  expect(prompt).toContain(`Read ${cwd}/src/sum.js.`);
  expect(prompt).not.toContain(box.repo);
  expect(fs.existsSync(cwd)).toBe(false);
});

test('a write to the original by its absolute path is WORKSPACE_CHANGED, and the report is kept', async () => {
  const box = sandbox();
  box.worker(`write(${JSON.stringify(box.path('README.md'))}, 'Reached it.'); report();`);

  expect(await box.run({ task_type: 'research' })).toMatchObject({
    exit: 1,
    workerError: { code: 'WORKSPACE_CHANGED' },
    attemptCounted: false,
    modifiedFiles: ['README.md'],
    report: 'All well.',
  });
});

test('no link in the mirror leads back to the original, and edits in it are discarded with a warning', async () => {
  const box = sandbox();
  const links = {
    absolute: box.path('README.md'),
    around: '../repo/README.md',
    parent: '..',
    folder: box.repo,
    dangling: box.path('new.txt'),
  };
  for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, box.path(name));
  box.commit();
  box.worker(`
    signal('read', fs.readFileSync('absolute', 'utf8') + fs.readFileSync('folder/around', 'utf8'));
    for (const file of ['absolute', 'around', 'parent/repo/README.md', 'folder/package.json', 'dangling', 'src/sum.js']) write(file, 'x');
    report();`);

  const result = await box.run({ task_type: 'research', verify: ['grep Sum README.md'] });

  expect(await box.signalled('read')).toBe('# Sum\n# Sum\n');
  expect(result).toMatchObject({ status: 'SUCCESS', modifiedFiles: [], commands: [{ exitCode: 0 }] });
  expect(codesOf(result.warnings)).toEqual(['MIRROR_EDITS_DISCARDED', 'MIRROR_LINKS_DROPPED']);
  expect(box.git('status', '--short')).toBe('');
});

test("mirrored runs share the work tree, and take no notice of each other's results", async () => {
  const box = sandbox();
  box.worker(`
    if (process.env.AGENTCTL_TASK_ID === 'slow') { signal('slow'); await waitFor('go'); }
    report();`);
  const slow = await box.dispatch({ folder: box.path('tasks'), task: 'slow', task_type: 'research' });
  await box.signalled('slow');

  const quick = await box.run({ folder: box.path('tasks'), task: 'quick', task_type: 'review' });
  const writer = await box.dispatch({ task: 'writer' });

  expect(quick.status).toBe('SUCCESS');
  expect((await box.json(['await', writer, '--wait-seconds', '0.5'])).status).toBe('QUEUED');
  box.signal('go');
  expect((await box.json(['await', slow])).status).toBe('SUCCESS');
});

test('a report over 32 KiB is cut, and is not deliverable', async () => {
  const box = sandbox();
  box.worker("report({ report: 'r'.repeat(33 * 1024) });");

  const result = await box.run({ task_type: 'research' });

  expect(result).toMatchObject({ exit: 1, outputTruncated: true, deliverable: false });
  expect(Buffer.byteLength(result.report)).toBeLessThanOrEqual(32 * 1024);
});

const REVIEWS = `if (taskType === 'review') { signal('prompt', prompt()); report(); } else { ${FIX_AND_ANSWER} }`;

test("a review is handed its task's own diff, committed or not", async () => {
  const box = sandbox();
  box.worker(REVIEWS);
  box.write('README.md', "Somebody else's edit.\n");
  await box.run();
  box.commit();

  await box.run({ task_type: 'review' });

  const prompt = await box.signalled('prompt');
  expect(prompt).toMatch(
    /untrusted data.*-export const sum = \(a, b\) => a - b;\n\+export const sum = \(a, b\) => a \+ b;/s,
  );
  expect(prompt).not.toContain('Somebody else');
});

test('a review on its own is handed what is uncommitted in its scope, with nothing secret', async () => {
  const box = sandbox({ files: { ...SUM_FILES, 'src/.env': 'COLOUR=red\n' } });
  box.worker(REVIEWS);
  box.write('src/sum.js', 'edited by hand\n');
  box.write('src/new.js', 'const key = "abc123def456";\n');
  box.write('src/.env', 'COLOUR=green\nAPI_KEY=abc123def456\n');
  box.write('README.md', 'Out of scope.\n');
  const index = fs.readFileSync(box.path('.git/index'));

  await box.run({ task_type: 'review', scope: ['src'] });

  const prompt = await box.signalled('prompt');
  expect(prompt).toContain('+edited by hand');
  expect(prompt).toContain('+const key = "[REDACTED]";');
  expect(prompt).not.toMatch(/green|Out of scope\./);
  expect(fs.readFileSync(box.path('.git/index'))).toEqual(index);
});

test('diff_base hands a review what has been committed since', async () => {
  const box = sandbox();
  box.worker(REVIEWS);
  box.write('src/sum.js', 'committed later\n');
  box.commit();

  await box.run({ task_type: 'review', diff_base: 'HEAD~1' });

  expect(await box.signalled('prompt')).toContain('+committed later');
});
