import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { ROOT } from '../support/sandbox.js';
import { bareClone, npm, runIn } from './support.js';

const INSTALLED = 'node_modules/@agentctl/cli';

test('the tarball from `npm pack` gives the command, the board, the typed library, the schemas and the licences', async () => {
  const box = await bareClone();
  const { stdout } = await npm(box.repo, 'pack', '--json', '--pack-destination', box.root);
  const project = await installIntoProject(box, path.join(box.root, JSON.parse(stdout)[0].filename));

  await expectDemoToPass(box, path.join(project, 'node_modules/.bin/agentctl'));
  await expectLibraryToWork(box, project);
  await expectBoardToBeServed(box, path.join(project, 'node_modules/.bin/agentctl'));

  const readSchema = "require('@agentctl/cli/schemas/config.schema.json').properties.maxAttempts.default";
  expect((await runIn(box, project, 'node', '--print', readSchema)).stdout).toBe('3');

  const read = (file) => box.read(path.join(project, INSTALLED, file));
  const { dependencies, bundleDependencies } = JSON.parse(read('package.json'));
  const credited = read('dist/THIRD-PARTY-LICENSES.txt').match(/(?<=^-{80}\n)\S+/gm);
  expect(read('LICENSE')).toContain('The agentctl authors');
  expect([...credited, ...bundleDependencies]).toEqual(expect.arrayContaining(Object.keys(dependencies)));
});

test('an install from git into a project gives the command and the typed library', async () => {
  const box = await bareClone();
  const project = await installIntoProject(box, `git+${pathToFileURL(box.repo)}`);

  await expectDemoToPass(box, path.join(project, 'node_modules/.bin/agentctl'));
  await expectLibraryToWork(box, project);
});

test('a global install from git gives the command', async () => {
  const box = await bareClone();
  const prefix = path.join(box.root, 'global');
  await npm(box.root, 'install', '--global', '--prefix', prefix, `git+${pathToFileURL(box.repo)}`);
  fs.rmSync(box.repo, { recursive: true });

  await expectDemoToPass(box, path.join(prefix, 'bin/agentctl'));
  expect((await npm(box.root, 'ls', '--global', '--prefix', prefix, '--all')).stdout).toContain('zod@');
});

/** The clone is removed afterwards, so that nothing can lean on it. */
async function installIntoProject(box, source) {
  const project = path.join(box.root, 'project');
  box.write(path.join(project, 'package.json'), '{ "private": true }');

  await npm(project, 'install', source);
  fs.rmSync(box.repo, { recursive: true });
  return project;
}

async function expectDemoToPass(box, command) {
  const { stdout, stderr } = await runIn(box, box.root, command, 'demo');

  expect(stdout).toContain('The demo passed');
  expect(stderr).toBe('');
}

async function expectLibraryToWork(box, project) {
  const example = path.join(project, 'paginate');
  fs.cpSync(path.join(project, INSTALLED, 'examples/paginate'), example, { recursive: true });
  fs.copyFileSync(path.join(import.meta.dirname, 'consumer.ts'), path.join(project, 'consumer.mts'));

  const tsc = path.join(ROOT, 'node_modules/typescript/bin/tsc');
  const nodeTypes = ['--typeRoots', path.join(ROOT, 'node_modules/@types'), '--types', 'node'];
  await runIn(box, project, 'node', tsc, '--strict', '--module', 'nodenext', ...nodeTypes, 'consumer.mts');

  const { stdout } = await runIn(box, example, 'node', '../consumer.mjs');
  expect(JSON.parse(stdout)).toEqual({ scope: ['src/**'], status: 'FAILED', verified: true });
}

async function expectBoardToBeServed(box, command) {
  const board = runIn(box, box.root, command, 'ui', '--json');
  try {
    const { url } = JSON.parse(await once(board.stdout, 'data'));
    const addresses = (await (await fetch(url)).text()).match(/(?<=(?:src|href)=")[^"]+/g);
    const responses = await Promise.all(addresses.map((address) => fetch(new URL(address, url))));

    expect(responses.map(({ status }) => status)).toEqual([200, 200, 200]);
    expect(await responses.at(-1).text()).toContain('Nothing needs you');
  } finally {
    board.kill('SIGINT');
    await board;
  }
}
