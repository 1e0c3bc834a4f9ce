import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { findContracts } from '../../src/contract/find.ts';
import { lintContract } from '../../src/contract/lint.ts';
import { contractFileName, stemOf } from '../../src/contract/names.ts';
import { parseContract, readContract } from '../../src/contract/parse.ts';
import { respellContractPaths } from '../../src/contract/respell-paths.ts';
import { codesOf, scratch, thrownBy } from './scratch.js';

const NAME = contractFileName({ phaseId: 'a', taskId: 'b', dispatchId: 'c' });

test('a stem is the name without its suffix, in any letter case', () => {
  expect([`x/${NAME}`, 'Fix.PENDING.md'].map(stemOf)).toEqual(['a__b__c', 'Fix']);
});

describe('reading', () => {
  test('gives the bytes as saved, and the real folder', () => {
    const root = scratch({ [`real/${NAME}`]: '\uFEFF# T\r\n' });
    fs.symlinkSync(path.join(root, 'real'), path.join(root, 'link'));

    const { contract, bytes } = readContract(path.join(root, 'link', NAME));
    expect(bytes.toString()).toBe('\uFEFF# T\r\n');
    expect(contract.path).toBe(path.join(root, 'real', NAME));
  });

  test('takes 1 MiB and no more', () => {
    const file = path.join(scratch({ [NAME]: 'word\n'.repeat(300_000).slice(0, 1024 * 1024) }), NAME);
    expect(readContract(file).bytes).toHaveLength(1024 * 1024);

    fs.appendFileSync(file, 'x');
    expect(thrownBy(() => readContract(file))).toMatchObject({ code: 'CONTRACT_TOO_LARGE', exitCode: 2 });
  });

  test.each([
    ['missing.pending.md', 'CONTRACT_NOT_FOUND'],
    ['folder.pending.md', 'CONTRACT_NOT_FOUND'],
    ['notes.md', 'CONTRACT_INVALID'],
  ])('refuses %s', (name, code) => {
    const root = scratch({ 'folder.pending.md/a': '', 'notes.md': '# T' });
    expect(thrownBy(() => readContract(path.join(root, name)))).toMatchObject({ code, exitCode: 2 });
  });
});

describe('finding', () => {
  const names = ['c/d10', 'c/d2', 'c/sub/e', 'c/node_modules/x', 'c/.git/x', '[c]/z', 'top'];
  const find = async (...args) => {
    const root = scratch({ ...Object.fromEntries(names.map((name) => [`${name}.pending.md`, ''])), 'n/a.md': '' });
    const found = await findContracts(args, root);
    return found.map((entry) => [path.relative(root, entry.path).replace('.pending.md', ''), entry.named]);
  };

  test('keeps the order of the arguments, sorts naturally within one, and lists each once', async () => {
    expect(await find('top.pending.md', 'c', 'c/d10.pending.md')).toEqual([
      ['top', true],
      ['c/d2', false],
      ['c/d10', true],
      ['c/sub/e', false],
    ]);
  });

  test('takes a glob, unless a path has that very name', async () => {
    expect(await find('c\\*\\e*')).toEqual([['c/sub/e', false]]);
    expect(await find('[c]')).toEqual([['[c]/z', false]]);
  });

  test.each(['nowhere', 'n', 'n/*', ''])('refuses %j, which holds no contract', async (argument) => {
    await expect(find('c', argument)).rejects.toMatchObject({ code: 'CONTRACT_NOT_FOUND', exitCode: 2 });
  });
});

describe('against a workspace', () => {
  const workspace = () => scratch({ 'src/Auth/a.ts': '', 'web/a': '' });
  const contract = (keys, body = '') => parseContract(`---\n${keys}\n---\n${body}`, NAME);

  test('paths take the letter case on disk, and new names stay as typed', () => {
    const typed = contract('scope: [SRC/auth/**, Src/New.ts]\nout_of_scope: Web\nverify: {command: a, cwd: WEB}');
    expect(respellContractPaths(typed, workspace())).toMatchObject({
      scope: ['src/Auth/**', 'src/New.ts'],
      outOfScope: ['web'],
      checks: [{ cwd: 'web' }],
    });
  });

  test('each entry that matches nothing is named', async () => {
    const typed = contract('scope: [., SRC, "**/*.ts", src/*.py, lib]', '## context boundaries\nRead src.');
    const notices = await lintContract(typed, workspace());

    expect(codesOf(notices)).toEqual(['SCOPE_MATCHES_NOTHING', 'SCOPE_MATCHES_NOTHING']);
    expect(notices.map(({ message }) => /"(.*)"/.exec(message)[1])).toEqual(['src/*.py', 'lib']);
  });

  test.each(['', '## Context Boundaries\n<!-- later -->\n## Next\nText'])('%j sets no boundaries', async (body) => {
    expect(codesOf(await lintContract(contract('scope: src', body), workspace()))).toEqual(['NO_CONTEXT_BOUNDARIES']);
  });
});
