import { expect, test } from 'vitest';
import { FIX_AND_ANSWER, SUM_FILES, sandbox } from '../support/sandbox.js';

const namesLineEndings = (file) =>
  expect.stringMatching(new RegExp(`line endings .* in [^ ]*${file}.*core\\.autocrlf`));
const refusal = (code, file) => ({ error: { code, message: namesLineEndings(file) } });
const convert = (box, file) => box.write(file, box.read(file).replaceAll('\n', '\r\n'));

test('a file that git converted is still a violation, and the message names the cause for that file alone', async () => {
  const box = sandbox({ files: { ...SUM_FILES, 'notes.txt': 'a\n' } });
  box.git('config', 'core.autocrlf', 'true');
  box.worker(`fs.rmSync('README.md'); git('checkout', 'README.md'); write('notes.txt', 'b\\r\\n'); ${FIX_AND_ANSWER}`);

  const { exit, workerError } = await box.run();

  expect({ exit, code: workerError.code }).toEqual({ exit: 1, code: 'SCOPE_VIOLATION' });
  expect(workerError.message).toEqual(namesLineEndings('README.md\\. Git'));
});

test('a result that only line endings have made stale says so, and so does undo', async () => {
  const box = sandbox();
  box.worker(FIX_AND_ANSWER);
  const contract = box.contract();
  const { runId } = await box.run(contract);
  convert(box, 'src/sum.js');

  expect(await box.json(['accept', runId])).toMatchObject(refusal('STALE_RESULT', 'sum.js'));
  expect(await box.run(contract)).toMatchObject(refusal('STALE_RESULT', 'sum.js'));
  expect(await box.json(['undo', runId])).toMatchObject(refusal('UNDO_CONFLICT', 'sum.js'));

  convert(box, contract);
  expect(await box.json(['accept', runId])).toMatchObject({ exit: 6, ...refusal('HASH_MISMATCH', 'pending.md') });
  expect(await box.run(contract)).toMatchObject(refusal('DISPATCH_ID_REUSED', 'pending.md'));
});

test('sealed files that a clone converted fail, with a fix that works', async () => {
  const box = sandbox();
  box.worker(FIX_AND_ANSWER);
  await box.run({ folder: box.path('tasks') });
  box.commit();
  box.git('clone', '--quiet', '--config=core.autocrlf=true', '.', '../clone');
  const inClone = (...args) =>
    box.json(args, { cwd: box.path('../clone'), env: { AGENTCTL_HOME: box.path('../other') } });

  expect(await inClone('verify-hash')).toMatchObject({ exit: 6, ...refusal('HASH_MISMATCH', 'result.json') });

  await inClone('init');
  box.git('-C', '../clone', 'rm', '-r', '--quiet', '--force', 'tasks');
  box.git('-C', '../clone', 'checkout', 'HEAD', 'tasks');
  expect(await inClone('verify-hash')).toMatchObject({ exit: 0, verified: 1 });
});
