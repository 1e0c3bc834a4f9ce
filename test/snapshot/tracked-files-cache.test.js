import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { afterEach, expect, test, vi } from 'vitest';
import { locate } from '../../src/git/locate.ts';
import { compareSnapshots } from '../../src/snapshot/compare.ts';
import { cachedView } from '../../src/snapshot/repositories.ts';
import { ownRepository, pathsOf } from '../../src/snapshot/snapshot.ts';
import { retakeSnapshot, takeSnapshot } from '../../src/snapshot/take.ts';
import { sandbox } from '../support/sandbox.js';

function project() {
  const box = sandbox();
  fs.mkdirSync(box.home);
  for (const [name, value] of Object.entries(box.env)) vi.stubEnv(name, value);
  return box;
}

afterEach(() => {
  vi.unstubAllEnvs();
});

test.each(['index', 'info/attributes'])('a later snapshot is taken though .git/%s cannot be read', async (name) => {
  const box = project();
  const before = await takeSnapshot(box.repo, []);

  const file = box.path(`.git/${name}`);
  box.write(file, '');
  fs.rmSync(file);
  fs.symlinkSync(file, file);
  box.write('README.md', 'Changed');
  const after = await retakeSnapshot(before);

  expect(pathsOf(compareSnapshots(before, after))).toEqual(['README.md']);
  expect(ownRepository(after)).toBeUndefined();
});

test('a named pipe in the place of the index is not read', async () => {
  const box = project();
  const before = await takeSnapshot(box.repo, []);
  const recall = () => cachedView(before, locate(box.repo).git, { head: ownRepository(before).head });
  expect(recall()).toBeDefined();

  fs.rmSync(box.path('.git/index'));
  execFileSync('mkfifo', [box.path('.git/index')]);
  const writer = fs.openSync(box.path('.git/index'), 'r+');

  expect(recall()).toBeUndefined();
  fs.closeSync(writer);
});

test('what git listed while the index was being replaced is not recalled for the earlier index', async () => {
  const box = project();
  const [index, clean, staged] = [box.path('.git/index'), `${box.root}/clean`, `${box.root}/staged`];
  fs.copyFileSync(index, clean);
  box.write('README.md', 'Staged');
  box.git('add', 'README.md');
  fs.copyFileSync(index, staged);

  const realGit = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
  const wrapper = `${box.root}/wrapper/git`;
  box.write(wrapper, `#!/bin/sh\ncase "$*" in *ls-files*) cp '${clean}' '${index}';; esac\nexec '${realGit}' "$@"\n`);
  fs.chmodSync(wrapper, 0o755);
  const { PATH } = process.env;
  vi.stubEnv('PATH', `${box.root}/wrapper:${PATH}`);
  expect(ownRepository(await takeSnapshot(box.repo, [])).staged).toEqual([]);

  vi.stubEnv('PATH', PATH);
  fs.copyFileSync(staged, index);

  expect(ownRepository(await takeSnapshot(box.repo, [])).staged).toEqual([['README.md', [expect.any(String)]]]);
});

test('a repository that has lost a folder of HEAD is not recalled as whole', async () => {
  const box = project();
  const before = await takeSnapshot(box.repo, []);
  const tree = box.git('rev-parse', 'HEAD:src');

  fs.rmSync(box.path(`.git/objects/${tree.slice(0, 2)}/${tree.slice(2)}`));
  expect(ownRepository(await retakeSnapshot(before))).toBeUndefined();
});
