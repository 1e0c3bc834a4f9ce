import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { compareSnapshots } from '../../src/snapshot/compare.ts';
import { findSnapshot, manifestPath } from '../../src/snapshot/manifests.ts';
import { retakeSnapshot, takeSnapshot } from '../../src/snapshot/take.ts';
import { FIX_AND_ANSWER, SUM_FILES, sandbox } from '../support/sandbox.js';

const PATHS = ['a.txt', 'b.log', 'src/c.js', 'build/d.js', 'node_modules/e.js'];
/** Enough files that a few changes are stored as differences. */
const BALLAST = Object.fromEntries(Array.from({ length: 60 }, (_, number) => [`lib/${number}.js`, `// ${number}`]));

const EDITS = {
  write: (box, file, number) => box.write(file, String(number)),
  remove: (box, file) => fs.rmSync(box.path(file), { force: true }),
  flipMode: (box, file) => box.has(file) && fs.chmodSync(box.path(file), fs.statSync(box.path(file)).mode ^ 0o100),
  stage: (box, file) => box.has(file) && box.git('add', '--force', file),
  track: (box, file) =>
    box.has(file) && box.git('add', '--force', file) + box.git('commit', '--allow-empty', '-m', 'One'),
  untrack: (box, file) => box.git('rm', '--cached', '--force', '--ignore-unmatch', file),
  commit: (box) => box.commit(),
  restore: (box) => box.git('reset', '--hard'),
  ignore: (box, _, number) => box.write('.gitignore', ['', '*.log\n', 'build/\nsrc/\n'][number]),
  nothing: () => {},
};

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

const gist = ({ files, lens, repositories }) => ({
  files: Object.fromEntries(
    [...files].map(([file, { hash, mode, committed, ignored }]) => [file, [hash, mode, committed, ignored]]),
  ),
  pinned: lens.pinnedFiles.toSorted(),
  repositories: repositories.map(({ head, staged, unmatched }) => ({ head, staged, unmatched })),
});

test('whatever came before, a snapshot is the one that a home with no cache would take, and reads back the same', async () => {
  const box = sandbox({ files: { ...BALLAST, ...Object.fromEntries(PATHS.map((file) => [file, '0'])) } });
  for (const [name, value] of Object.entries(box.env)) vi.stubEnv(name, value);
  // As if every file had long settled, so that the cache is trusted as far as it ever is.
  const { now } = Date;
  vi.spyOn(Date, 'now').mockImplementation(() => now() + 60_000);

  const inHome = (home) => {
    fs.mkdirSync(home, { recursive: true });
    vi.stubEnv('AGENTCTL_HOME', home);
    return takeSnapshot(box.repo, []);
  };
  const edit = fc.tuple(fc.constantFrom(...Object.keys(EDITS), 'write', 'write'), fc.constantFrom(...PATHS), fc.nat(2));
  let [last, asDifferences] = [await inHome(box.home), 0];

  const property = fc.asyncProperty(edit, fc.boolean(), async ([kind, file, number], isRetaken) => {
    EDITS[kind](box, file, number);
    const cold = await inHome(fs.mkdtempSync(path.join(box.root, 'cold-')));

    vi.stubEnv('AGENTCTL_HOME', box.home);
    if (isRetaken) await retakeSnapshot(last);
    const warm = await inHome(box.home);

    expect(gist(warm)).toEqual(gist(cold));
    expect(gist(findSnapshot(warm.id))).toEqual(gist(cold));
    const unrelated = { ...warm, base: { id: 'another', changed: [] } };
    expect(compareSnapshots(last, warm)).toEqual(compareSnapshots(last, unrelated));

    asDifferences += Number(warm.base.id !== warm.id);
    last = warm;
  });
  await fc.assert(property, { seed: 7, numRuns: 150, endOnFailure: true });
  expect(asDifferences).toBeGreaterThan(100);

  fs.rmSync(manifestPath(last.base.id));
  expect(findSnapshot(last.id)).toBeUndefined();
  expect(gist(findSnapshot((await inHome(box.home)).id))).toEqual(gist(last));
});

test("gc keeps the manifest that an open task's snapshots differ from, though a closed task made it", async () => {
  const box = sandbox({ files: { ...SUM_FILES, ...BALLAST } });
  await box.run({ task: 'first', task_type: 'validation', worker: 'none', verify: ['true'] });
  await box.json(['task', 'close', 'first']);
  box.worker(FIX_AND_ANSWER);
  const { runId } = await box.run();

  expect(await box.json(['gc', '--older-than', '0'])).toMatchObject({ exit: 0 });
  expect(await box.json(['undo', runId])).toMatchObject({ exit: 0, restored: ['src/sum.js'] });
});
