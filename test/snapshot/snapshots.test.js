import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { compareSnapshots } from '../../src/snapshot/compare.ts';
import { objectPath } from '../../src/snapshot/objects.ts';
import { fetchContents, writePatch } from '../../src/snapshot/patch.ts';
import { retakeSnapshot, takeSnapshot } from '../../src/snapshot/take.ts';
import { SUM_FILES, sandbox } from '../support/sandbox.js';

function project(options) {
  const box = sandbox(options);
  fs.mkdirSync(box.home);
  for (const [name, value] of Object.entries(box.env)) vi.stubEnv(name, value);
  return box;
}

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

async function observe(workspace, change) {
  const before = await takeSnapshot(workspace, []);
  change();
  const changes = compareSnapshots(before, await retakeSnapshot(before));
  return { before, changes, paths: changes.map((item) => item.path) };
}

async function earlierContent({ before, changes }, file) {
  await fetchContents(changes, before);
  return fs.readFileSync(objectPath(before.files.get(file).hash), 'utf8');
}

/** Without the copies of git's own settings, which every snapshot keeps. */
const storedContents = (box) =>
  fs
    .readdirSync(path.join(box.home, 'objects'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => fs.readFileSync(path.join(entry.parentPath, entry.name), 'utf8'))
    .filter((content) => !/^(\[core\]|# git ls-files --others)/.test(content))
    .sort();

describe('a change is seen, and the earlier bytes can be had, in', () => {
  const places = {
    'a repository': () => project().repo,
    'a repository with no commit': () => project({ commit: false }).repo,
    'a plain folder': () => project({ git: false }).repo,
    'a SHA-256 repository': () => {
      const box = project({ git: false });
      box.git('init', '--quiet', '--object-format=sha256');
      box.commit();
      return box.repo;
    },
    'a linked worktree': () => {
      const box = project();
      box.git('worktree', 'add', '--quiet', '../linked');
      return box.path('../linked');
    },
    'a submodule': () => path.join(withSubmodule().repo, 'lib'),
  };

  test.each(Object.keys(places))('%s', async (place) => {
    const workspace = places[place]();

    const observed = await observe(workspace, () => fs.writeFileSync(path.join(workspace, 'README.md'), 'changed'));

    expect(observed.paths).toEqual(['README.md']);
    expect(await earlierContent(observed, 'README.md')).toBe('# Sum\n');
  });
});

function withSubmodule() {
  const library = sandbox();
  const box = project({ files: { 'main.js': '' } });
  box.git('-c', 'protocol.file.allow=always', 'submodule', '--quiet', 'add', library.repo, 'lib');
  box.commit();
  return box;
}

test("a submodule's files are watched from the project around it, without being copied", async () => {
  const box = withSubmodule();
  await takeSnapshot(box.repo, []);
  expect(storedContents(box)).toEqual([]);

  const observed = await observe(box.repo, () => fs.rmSync(box.path('lib'), { recursive: true }));

  expect(observed.paths).toEqual(
    Object.keys(SUM_FILES)
      .map((file) => `lib/${file}`)
      .sort(),
  );
  expect(await earlierContent(observed, 'lib/README.md')).toBe('# Sum\n');
});

test('only what is not byte for byte in HEAD is copied, staged versions included', async () => {
  const box = project({
    files: { 'same.txt': 'same\n', 'edited.txt': 'old\n', 'crlf.txt': 'line\r\n', '.gitattributes': '* text\n' },
  });
  box.write('edited.txt', 'staged\n');
  box.git('add', 'edited.txt');
  box.write('edited.txt', 'unstaged\n');
  box.write('untracked.txt', 'untracked\n');

  await takeSnapshot(box.repo, []);

  expect(storedContents(box)).toEqual(['line\r\n', 'staged\n', 'unstaged\n', 'untracked\n']);
});

test("nothing in the user's repository is written to", async () => {
  const box = project();
  box.write('README.md', 'dirty');
  const stamps = () =>
    fs
      .readdirSync(box.path('.git'), { recursive: true })
      .map((name) => [name, fs.statSync(box.path(`.git/${name}`)).ctimeMs]);
  const atFirst = stamps();

  const { before, changes } = await observe(box.repo, () => box.write('src/sum.js', 'new'));
  await writePatch(changes, before, path.join(box.root, 'out.patch'));

  expect(stamps()).toEqual(atFirst);
});

test('the stat cache spares a read, and is not fooled by a restored modification time', async () => {
  const box = project();
  fs.utimesSync(box.path('README.md'), 1e9, 1e9);
  vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 60_000);
  await takeSnapshot(box.repo, []);
  const open = vi.spyOn(fs, 'openSync');

  const { paths } = await observe(box.repo, () => {
    box.write('README.md', '# Mus\n');
    fs.utimesSync(box.path('README.md'), 1e9, 1e9);
  });

  expect(paths).toEqual(['README.md']);
  const opened = open.mock.calls.map(([file]) => String(file));
  expect(opened).toContain(box.path('README.md'));
  expect(opened).not.toContain(box.path('package.json'));
});

test('edits that git has been told to overlook, and tracked files in ignored folders, are seen', async () => {
  const box = project({ files: { ...SUM_FILES, 'dist/kept.js': 'a', 'node_modules/vendored.js': 'a' } });
  box.write('.gitignore', 'dist/\n');
  box.git('update-index', '--assume-unchanged', 'README.md');

  const { paths } = await observe(box.repo, () => {
    for (const file of ['README.md', 'dist/kept.js', 'dist/new.js', 'node_modules/vendored.js']) box.write(file, 'b');
  });

  expect(paths).toEqual(['README.md', 'dist/kept.js', 'node_modules/vendored.js']);
});

test('ignore rules are read as git reads them', async () => {
  const names = ['a.tmp', 'keep.tmp', 'top', 'out/x', 'cache/x', 'deep/top', 'deep/out/x', 'deep/only/x', 'note'];
  const files = Object.fromEntries(
    ['', 'sub/', 'odd [1]/'].flatMap((folder) => names.map((name) => [folder + name, ''])),
  );
  const nested = '!out/\n/note\ndeep/only\r\n# top\n!a.tmp\n';
  const box = project({ commit: false, files: { ...files, '.gitignore': '*.tmp\n!keep.tmp\n/top\nout/\n' } });
  for (const folder of ['sub', 'odd [1]']) box.write(`${folder}/.gitignore`, nested);
  box.write(path.join(box.user, '.config/git/ignore'), 'cache\n');

  const snapshot = await takeSnapshot(box.repo, []);

  const judged = [...snapshot.files].filter(([, state]) => !state.ignored).map(([file]) => file);
  expect(judged.sort()).toEqual(box.git('ls-files', '--others', '--exclude-standard').split('\n').sort());
});

test('a workspace that its repository ignores is judged like a plain folder', async () => {
  const box = project({ files: { '.gitignore': 'scratch/\n', 'scratch/src/a.js': 'a' } });

  const { changes } = await observe(box.path('scratch'), () => box.write('scratch/src/a.js', 'b'));

  expect(changes).toMatchObject([{ path: 'src/a.js' }]);
  expect(changes[0].after.ignored).toBeUndefined();
});

test('a named pipe and a link loop do not stop a snapshot', async () => {
  const box = project();

  const { paths } = await observe(box.repo, () => {
    execFileSync('mkfifo', [box.path('pipe'), box.path('.gitignore')]);
    fs.symlinkSync('.', box.path('loop'));
  });

  expect(paths).toEqual(['loop']);
});

test('the patch makes the same tree with git apply, whatever the names and kinds of change', async () => {
  const odd = ['with space', 'new\nline', 'quo"te', 'back\\slash', '中文.md', '-dash', '__proto__', 'tab\there'];
  const box = project({
    files: {
      ...Object.fromEntries(odd.map((name) => [name, 'old\n'])),
      gone: 'x',
      script: 'x',
      swap: 'file',
      'image.bin': Buffer.of(0, 1, 2),
      'crlf.txt': 'a\r\n',
    },
  });
  const copy = path.join(box.root, 'copy');
  fs.cpSync(box.repo, copy, { recursive: true });

  const { before, changes } = await observe(box.repo, () => {
    for (const name of odd) box.write(name, 'no final newline');
    if (process.platform === 'linux')
      fs.writeFileSync(Buffer.concat([Buffer.from(`${box.repo}/latin-`), Buffer.of(0xe9)]), 'x');
    for (const name of ['gone', 'swap']) fs.rmSync(box.path(name));
    box.write('swap/inside', 'now a folder');
    box.write('image.bin', Buffer.of(0, 255, 254));
    box.write('crlf.txt', 'b\r\n');
    box.write('empty', '');
    fs.chmodSync(box.path('script'), 0o755);
    fs.symlinkSync('script', box.path('link'));
  });
  const patch = path.join(box.root, 'out.patch');

  expect(await writePatch(changes, before, patch)).toEqual([]);
  box.git('-C', copy, 'apply', patch);
  expect(compareSnapshots(await takeSnapshot(copy, []), await takeSnapshot(box.repo, []))).toEqual([]);
});
