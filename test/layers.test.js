import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { ROOT, sandbox } from './support/sandbox.js';

/** The table in the docs, from the top: each layer's folders. */
const LAYERS = Array.from(
  fs
    .readFileSync(path.join(ROOT, 'docs', 'architecture.md'), 'utf8')
    .matchAll(/^\| (?:doors|flows|runs|parts|base) \|([^|]*)/gm),
  ([, cell]) => cell.match(/\w+(?=\/`)/g),
);

test('every folder of the source is in a layer', () => {
  const folders = fs.readdirSync(path.join(ROOT, 'src')).filter((name) => !name.includes('.'));
  expect(LAYERS.flat().sort()).toEqual(folders.sort());
});

test('the lint refuses every import that points up, from any depth, and no other', () => {
  const box = sandbox({ files: { '.gitignore': '' } });
  box.write('biome.json', fs.readFileSync(path.join(ROOT, 'biome.json')));
  const upward = [];

  for (const [level, folders] of LAYERS.entries()) {
    for (const [from, to] of folders.flatMap((folder) => LAYERS.flat().map((other) => [folder, other]))) {
      const files = {
        [`src/${from}/to-${to}.ts`]: `import '../${to}/x.ts';`,
        [`src/${from}/a/b/to-${to}.ts`]: `void import('../../../${to}/x/y.ts');`,
      };
      for (const [file, text] of Object.entries(files)) box.write(file, text);
      if (LAYERS.slice(0, level).flat().includes(to)) upward.push(...Object.keys(files));
    }
  }

  const biome = path.join(ROOT, 'node_modules', '@biomejs', 'biome', 'bin', 'biome');
  const args = [biome, 'lint', '--reporter=github', '--max-diagnostics=none', 'src'];
  const { stdout } = spawnSync(process.execPath, args, { cwd: box.repo, encoding: 'utf8' });
  const refused = Array.from(stdout.matchAll(/noRestrictedImports,file=[^,]*?(src\/[^,]+)/g), ([, file]) => file);

  expect(upward.length).toBeGreaterThan(100);
  expect(refused.sort()).toEqual(upward.sort());
});
