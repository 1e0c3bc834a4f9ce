import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { resultSchema } from '../../src/evidence/result.ts';
import { codesOf, FIX, FIX_AND_ANSWER, SUM_CHECK, SUM_FILES, sandbox } from '../support/sandbox.js';

test('good work is a SUCCESS, with what was observed beside what was claimed', async () => {
  const box = sandbox();
  box.worker(`
    print({ event: 'session', id: 's-1' });
    print({ event: 'usage', input: 120, output: 30, costUsd: 0.5 });
    signal('env', JSON.stringify(process.env));
    ${FIX} answer({ modifiedFiles: ['./src/sum.js'], commands: [{ command: '${SUM_CHECK}', exitCode: 0 }], limitations: ['None.'] });`);

  const result = await box.run();

  expect(result).toMatchObject({
    exit: 0,
    formatVersion: 1,
    phaseId: 'core',
    taskId: 'sum',
    dispatchId: 'd1',
    title: 'Fix the sum',
    status: 'SUCCESS',
    workerError: null,
    attempt: 1,
    attemptCounted: true,
    timeoutSeconds: 2400,
    sessionId: 's-1',
    baseline: { head: box.git('rev-parse', 'HEAD'), status: '' },
    modifiedFiles: ['src/sum.js'],
    commands: [{ command: SUM_CHECK, cwd: '.', exitCode: 0 }],
    limitations: ['None.'],
    discrepancies: [],
    warnings: [],
    tokenUsage: { input: 120, cachedInput: null, output: 30, total: 150, costUsd: 0.5 },
    deliverable: true,
    next: { action: 'deliver' },
  });
  const sealed = JSON.parse(box.read(result.resultArtifact));
  expect(resultSchema.parse(sealed)).toEqual(sealed);
  expect(sealed).toMatchObject({ logArtifact: 'core__sum__d1.log', patchArtifact: 'core__sum__d1.patch' });
  expect(JSON.parse(await box.signalled('env'))).toMatchObject({
    AGENTCTL_RUN_ID: result.runId,
    AGENTCTL_TASK_ID: 'sum',
    AGENTCTL_TASK_TYPE: 'implementation',
    AGENTCTL_ATTEMPT: '1',
  });
});

test('broken code with a claim of 12 of 12 tests passing fails its check, and the claim is shown up', async () => {
  const box = sandbox();
  box.worker(`
    write('src/sum.js', 'export const sum = () => 0;');
    answer({
      modifiedFiles: ['src/sum.js', 'src/imagined.js'],
      commands: [{ command: '${SUM_CHECK}', exitCode: 0 }],
      tests: { run: 12, failures: 0, errors: 0, skipped: 0 },
    });`);

  const result = await box.run();

  expect(result).toMatchObject({
    exit: 1,
    status: 'FAILED',
    workerError: { code: 'CHECK_FAILED' },
    deliverable: false,
  });
  expect(result.commands[0].outputTail).toContain('2 + 3 is not 5');
  expect(result.claimed.tests.run).toBe(12);
  expect(codesOf(result.discrepancies)).toEqual(['FALSE_COMMAND_CLAIM', 'FALSE_TEST_CLAIM', 'FALSE_FILE_CLAIM']);
});

test('failures in a JUnit report fail the run even on exit 0', async () => {
  const box = sandbox({
    files: {
      ...SUM_FILES,
      'canned.xml': '<testsuite><testcase name="a"/><testcase name="b"><failure/></testcase></testsuite>',
    },
  });
  box.worker(FIX_AND_ANSWER);

  const result = await box.run({ verify: [{ command: 'cp canned.xml report.xml', junit: 'rep*.xml' }] });

  expect(result).toMatchObject({
    workerError: { code: 'CHECK_FAILED' },
    tests: { run: 2, failures: 1 },
    commands: [{ exitCode: 0 }],
  });
});

describe('a worker that changes nothing while the checks are green', () => {
  test('ends as NO_CHANGE, which asks for a decision and uses no attempt', async () => {
    const box = sandbox();
    box.worker('answer();');

    expect(await box.run({ verify: ['true'] })).toMatchObject({
      exit: 1,
      workerError: { code: 'NO_CHANGE' },
      attemptCounted: false,
      next: { action: 'answer' },
      patchArtifact: null,
    });
  });

  test('ends as NEEDS_INPUT with its question, if it says that it is blocked', async () => {
    const box = sandbox();
    box.worker("answer({ status: 'blocked', summary: 'Integers or floats?' });");

    const result = await box.run({ verify: ['true'] });

    expect(result).toMatchObject({
      exit: 3,
      workerError: { code: 'NEEDS_INPUT' },
      attemptCounted: false,
      next: { action: 'answer' },
    });
    expect(result.workerError.message).toContain('Integers or floats?');
  });

  test('succeeds if an earlier run of its task did the work', async () => {
    const box = sandbox();
    box.worker(`if (attempt === 1) { ${FIX} process.exit(9); } answer();`);

    expect(await box.run()).toMatchObject({ exit: 4, workerError: { code: 'WORKER_CRASHED' }, exitCode: 9 });
    expect(await box.run()).toMatchObject({ status: 'SUCCESS', attempt: 2, modifiedFiles: [] });
  });

  test("gets no credit for another task's work, or for what its checks wrote", async () => {
    const box = sandbox();
    box.worker(`if (process.env.AGENTCTL_TASK_ID === 'other') { ${FIX} } answer();`);
    const verify = ['touch src/generated.js'];

    await box.run({ verify });
    await box.run({ task: 'other' });

    expect((await box.run({ verify })).workerError.code).toBe('NO_CHANGE');
  });
});

test('a worker that says it failed has failed, and no check is run', async () => {
  const box = sandbox();
  box.worker(`${FIX} answer({ status: 'failed', summary: 'Could not.', modifiedFiles: ['src/sum.js'] });`);

  expect(await box.run()).toMatchObject({ exit: 1, workerError: { code: 'WORKER_FAILED' }, commands: [] });
});

test('a check whose program is not installed uses no attempt', async () => {
  const box = sandbox();
  box.worker(FIX_AND_ANSWER);

  expect(await box.run({ verify: ['no-such-runner --all'] })).toMatchObject({
    exit: 4,
    workerError: { code: 'CHECK_SETUP' },
    attemptCounted: false,
    discrepancies: [],
    next: { action: 'fix-setup' },
  });
});

test('a check that outlasts its own timeout fails the run', async () => {
  const box = sandbox();
  box.worker(FIX_AND_ANSWER);

  expect(await box.run({ verify: [{ command: 'sleep 600', timeout_seconds: 1 }] })).toMatchObject({
    workerError: { code: 'CHECK_FAILED' },
    commands: [{ exitCode: null }],
  });
});

test('the worker none runs only the checks, and uses no attempt', async () => {
  const box = sandbox();
  const validation = { task_type: 'validation', worker: 'none' };

  expect(await box.run(validation)).toMatchObject({
    exit: 1,
    workerError: { code: 'CHECK_FAILED' },
    attemptCounted: false,
  });
  expect(await box.run({ ...validation, verify: ['true'] })).toMatchObject({
    exit: 0,
    attemptCounted: false,
    tokenUsage: { total: null },
  });
});

test('a missing worker is never replaced by another, and the installed ones are named', async () => {
  const box = sandbox({ config: { defaultWorker: 'agy' } });
  fs.writeFileSync(`${box.bin}/codex`, '#!/bin/sh\ntouch "$SIGNALS/started"\n', { mode: 0o755 });

  const result = await box.run();

  expect(result).toMatchObject({
    exit: 4,
    workerType: 'agy',
    workerError: { code: 'WORKER_NOT_FOUND' },
    attemptCounted: false,
  });
  expect(result.workerError.message).toMatch(/codex.*--worker/s);
  expect(box.has('../signals/started')).toBe(false);
});

test.each([
  ['fenced', (json) => `Here it is:\n\`\`\`json\n${json}\n\`\`\``],
  ['followed by prose', (json) => `${json}\nThat is all {really}.`],
  ['preceded by terminal escapes', (json) => `\x1b[2K\x1b]0;title\x07\x1b[32m${json}\x1b[0m`],
])('an answer with backticks in a string is read when it is %s', async (_, wrap) => {
  const box = sandbox();
  const summary = 'Used ```js and `}` here.';
  const json = JSON.stringify({ summary, modifiedFiles: ['src/sum.js'], commands: [], limitations: [] }, null, 2);
  box.worker(`${FIX} console.log(${JSON.stringify(wrap(json))});`);

  expect(await box.run()).toMatchObject({ status: 'SUCCESS', summary });
});

describe('a result never exceeds 65,536 bytes', () => {
  test("agentctl's own long lists are shortened, which blocks nothing", async () => {
    const box = sandbox();
    box.worker(`
      for (let index = 0; index < 3000; index++) write(\`src/generated/\${'long-name-'.repeat(8)}\${index}.js\`, String(index));
      ${FIX} answer({ modifiedFiles: ['src'] });`);

    const result = await box.run();

    expect(result).toMatchObject({ exit: 0, outputTruncated: false, deliverable: true, discrepancies: [] });
    expect(result.modifiedFiles.length + result.omitted.modifiedFiles).toBe(3001);
    expect(fs.statSync(result.resultArtifact).size).toBeLessThanOrEqual(65_536);
  });

  test('an answer that has to be cut is not deliverable', async () => {
    const box = sandbox();
    box.worker(`${FIX} answer({ modifiedFiles: ['src/sum.js'], summary: '长'.repeat(100_000) });`);

    const result = await box.run();

    expect(result).toMatchObject({ exit: 1, status: 'SUCCESS', outputTruncated: true, deliverable: false });
    expect(fs.statSync(result.resultArtifact).size).toBeLessThanOrEqual(65_536);
  });
});

test('a secret is in no file that agentctl writes, though printed in two parts and repeated in the summary', async () => {
  const fromEnvironment = 'tok-9f8e7d6c5b4a';
  const fromFile = 'hunter2"hunter2';
  const box = sandbox({ files: { ...SUM_FILES, '.gitignore': '.env\n', '.env': `DB_PASSWORD='${fromFile}'\n` } });
  box.worker(`
    const secrets = [process.env.DEPLOY_TOKEN, fs.readFileSync('.env', 'utf8').split("'")[1]];
    for (const secret of secrets) {
      fs.writeFileSync(1, 'got ' + secret.slice(0, 7));
      await new Promise((resolve) => setTimeout(resolve, 300));
      fs.writeFileSync(1, secret.slice(7) + '\\n');
    }
    write('src/leak.js', secrets[0]);
    ${FIX} answer({ summary: secrets.join(' and '), modifiedFiles: ['src'] });`);

  const result = await box.run({ verify: ['echo $DEPLOY_TOKEN; cat .env'] }, [], {
    env: { DEPLOY_TOKEN: fromEnvironment },
  });

  expect(result).toMatchObject({ status: 'SUCCESS', summary: '[REDACTED] and [REDACTED]' });
  expect(codesOf(result.warnings)).toEqual(['SECRET_WRITTEN']);
  expect(box.read(result.logArtifact)).toContain('got [REDACTED]\ngot [REDACTED]\n');

  const written = [box.contracts, `${box.home}/runs`].flatMap((folder) =>
    fs.readdirSync(folder, { recursive: true }).map((name) => `${folder}/${name}`),
  );
  for (const file of written.filter((name) => fs.statSync(name).isFile())) {
    expect(box.read(file), file).not.toMatch(/9f8e7d6c5b4a|hunter2/);
  }
  expect((await box.cli(['verify-hash', result.runId])).code).toBe(0);
});
