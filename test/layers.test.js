import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { ROOT, sandbox } from './support/sandbox.js';

/** The table in the docs, from the top. An arrow within a row starts a lower level. */
const LEVELS = Array.from(
  fs
    .readFileSync(path.join(ROOT, 'docs', 'architecture.md'), 'utf8')
    .matchAll(/^\| (?:interfaces|flows|runs|execution|parts|base) \|([^|]*)/gm),
).flatMap(([, cell]) => cell.split('→').map((level) => level.match(/[\w-]+(?=\/`)/g)));
const FOLDERS = LEVELS.flat();

/** What a folder may not import although it is not above it. */
const NO_LEDGER = ['ledger', 'notebook', 'notify'];
const ALSO_REFUSED = {
  execution: NO_LEDGER,
  proof: NO_LEDGER,
  guards: NO_LEDGER,
  job: NO_LEDGER,
  verdict: NO_LEDGER,
  snapshot: [...NO_LEDGER, 'checkout', 'job', 'verdict'],
  git: ['checkout', 'snapshot', 'job', 'verdict'],
};

/** Lints these files by the project's rules, and returns those that break `rule`. */
function refusedBy(rule, files) {
  const box = sandbox({ files: { '.gitignore': '', ...files } });
  box.write('biome.json', fs.readFileSync(path.join(ROOT, 'biome.json')));

  const biome = path.join(ROOT, 'node_modules', '@biomejs', 'biome', 'bin', 'biome');
  const args = [biome, 'lint', '--reporter=github', '--max-diagnostics=none', 'src'];
  const { stdout } = spawnSync(process.execPath, args, { cwd: box.repo, encoding: 'utf8' });
  return Array.from(stdout.matchAll(new RegExp(`${rule},file=[^,]*?(src/[^,]+)`, 'g')), ([, file]) => file).sort();
}

test('every folder of the source is in a layer', () => {
  const folders = fs.readdirSync(path.join(ROOT, 'src')).filter((name) => !name.includes('.'));
  expect(FOLDERS.toSorted()).toEqual(folders.sort());
});

test('the lint refuses every import that points up, from any depth, also of a type, and no other', () => {
  const files = {};
  const forbidden = [];

  for (const [level, folders] of LEVELS.entries()) {
    for (const [from, to] of folders.flatMap((folder) => FOLDERS.map((other) => [folder, other]))) {
      const imports = {
        [`src/${from}/to-${to}.ts`]: `import '../${to}/index.ts';`,
        [`src/${from}/type-of-${to}.ts`]: `import type { X } from '../${to}/index.ts';`,
        [`src/${from}/a/b/to-${to}.ts`]: `void import('../../../${to}/index.ts');`,
      };
      Object.assign(files, imports);
      if ([...LEVELS.slice(0, level).flat(), ...(ALSO_REFUSED[from] ?? [])].includes(to))
        forbidden.push(...Object.keys(imports));
    }
  }

  expect(forbidden.length).toBeGreaterThan(100);
  expect(refusedBy('noRestrictedImports', files)).toEqual(forbidden.sort());
});

test.each(['execution', 'guards'])('no folder may import more of %s/ than its index', (folder) => {
  const others = FOLDERS.filter((from) => from !== folder);
  const files = Object.fromEntries(others.map((from) => [`src/${from}/x.ts`, `import '../${folder}/inner.ts';`]));

  expect(refusedBy('noRestrictedImports', files)).toEqual(Object.keys(files).sort());
});

test.each([
  ['noRestrictedImports', "import '../system/home.ts';"],
  ['noRestrictedImports', "import '../config/load.ts';"],
  ['noProcessEnv', 'export const path = process.env.PATH;'],
])('execution and the code that it shares may not break %s with: %s', (rule, code) => {
  const pure = ['execution', 'guards', 'job', 'verdict'].map((folder) => `src/${folder}/x.ts`);
  const files = Object.fromEntries([...pure, 'src/runs/x.ts'].map((file) => [file, code]));

  expect(refusedBy(rule, files)).toEqual(pure);
});

test('the lint refuses a circle that is made of types alone', () => {
  const files = {
    'src/runs/a.ts': "import type { B } from './b.ts';\nexport type A = B[];",
    'src/runs/b.ts': "import type { A } from './a.ts';\nexport type B = { a: A };",
  };

  expect(refusedBy('noImportCycles', files)).toEqual(Object.keys(files));
});
