import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { sha256 } from '../../src/system/hash.ts';
import { FIX_AND_ANSWER, sandbox } from '../support/sandbox.js';

async function sealedRun() {
  const box = sandbox();
  box.worker(FIX_AND_ANSWER);
  await box.cli(['init']);
  const contract = box.contract({ folder: box.path('tasks') });
  const result = await box.run(contract);
  return { box, result, contract, beside: (suffix) => contract.replace('.pending.md', suffix) };
}

test('a run verifies by its id, a prefix, its contract or its result, and with sha256sum', async () => {
  const { box, result, contract, beside } = await sealedRun();

  for (const name of [
    result.runId,
    result.runId.slice(0, 4),
    path.relative(box.repo, contract),
    result.resultArtifact,
  ]) {
    expect(await box.json(['verify-hash', name])).toMatchObject({
      exit: 0,
      ok: true,
      source: 'ledger',
      runId: result.runId,
    });
  }
  const report = execFileSync('sha256sum', ['-c', beside('.sha256')], { cwd: box.path('tasks'), encoding: 'utf8' });
  expect(report.match(/: OK/g)).toHaveLength(4);
  expect(sha256(fs.readFileSync(result.resultArtifact))).toBe(result.resultHash);
});

test.each(['.result.json', '.log', '.patch', '.pending.md'])(
  'an altered %s fails, even with the .sha256 rewritten',
  async (suffix) => {
    const { box, result, beside } = await sealedRun();
    const hash = () => sha256(fs.readFileSync(beside(suffix)));
    const original = hash();
    fs.appendFileSync(beside(suffix), '\n');
    box.write(beside('.sha256'), box.read(beside('.sha256')).replace(original, hash()));

    const verification = await box.json(['verify-hash', result.runId]);

    expect(verification).toMatchObject({ exit: 6, ok: false, error: { code: 'HASH_MISMATCH' } });
    expect(verification.error.message).toContain(path.basename(beside(suffix)));
    expect((await box.cli(['verify-hash'])).code).toBe(6);
  },
);

test('nothing is reported from an altered or missing file', async () => {
  const { box, result } = await sealedRun();
  fs.appendFileSync(result.patchArtifact, '\n');
  fs.rmSync(result.logArtifact);

  expect(await box.json(['await', result.runId])).toMatchObject({ exit: 6, error: { code: 'HASH_MISMATCH' } });
  expect(await box.json(['diff', result.runId])).toMatchObject({ exit: 6, error: { code: 'HASH_MISMATCH' } });
  expect(await box.json(['logs', result.runId, '--force'])).toMatchObject({
    exit: 6,
    error: { code: 'ARTIFACT_MISSING' },
  });
});

test('--expect pins the result to a hash that came by another way', async () => {
  const { box, result } = await sealedRun();
  const exitWith = async (hash) => (await box.cli(['verify-hash', result.runId, '--expect', hash])).code;

  expect(await Promise.all([result.resultHash.toUpperCase(), '0'.repeat(64), 'abc'].map(exitWith))).toEqual([0, 6, 2]);
});

describe("in a colleague's clone", () => {
  async function cloned() {
    const { box } = await sealedRun();
    box.commit();
    box.git('clone', '--quiet', '--config', 'core.autocrlf=true', '.', '../clone');
    const options = { cwd: box.path('../clone'), env: { AGENTCTL_HOME: box.path('../other-home') } };
    return { box, options, stem: box.path('../clone/tasks/core__sum__d1') };
  }

  test('the .sha256 file is used, it says so, and the uncommitted log is only a note', async () => {
    const { box, options, stem } = await cloned();

    const whole = await box.cli(['verify-hash'], options);

    expect(whole).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/against its \.sha256 file.*log is not here.*1 of 1/s),
    });
    expect(await box.json(['verify-hash', `${stem}.result.json`], options)).toMatchObject({
      exit: 0,
      source: 'sha256-file',
    });
  });

  test('an altered patch fails, even with its line dropped from the .sha256 file', async () => {
    const { box, options, stem } = await cloned();
    fs.appendFileSync(`${stem}.patch`, '\n');
    box.write(`${stem}.sha256`, box.read(`${stem}.sha256`).replace(/.*\.patch\n/, ''));

    expect((await box.cli(['verify-hash'], options)).code).toBe(6);
  });

  test('a result without its .sha256 file fails', async () => {
    const { box, options, stem } = await cloned();
    fs.rmSync(`${stem}.sha256`);

    expect(await box.json(['verify-hash'], options)).toMatchObject({ exit: 6, error: { code: 'ARTIFACT_MISSING' } });
  });

  test("dispatching the contract keeps the colleague's result in the home", async () => {
    const { box, options, stem } = await cloned();
    const theirs = box.read(`${stem}.result.json`);

    const { runId } = await box.run(`${stem}.pending.md`, [], options);

    expect(box.read(`../other-home/runs/${runId}/replaced/core__sum__d1.result.json`)).toBe(theirs);
  });
});
