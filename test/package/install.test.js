import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, describe, expect, test } from 'vitest';
import { FIX_AND_ANSWER, ROOT, Sandbox, SUM_CHECK, sandbox } from '../support/sandbox.js';
import { findNode, NODE_VERSIONS } from './nodes.js';
import { bareClone, copyCheckoutInto, npm, runIn } from './support.js';

const INSTALLED = 'node_modules/@agentctl/cli';
const VERSION = JSON.parse(fs.readFileSync(path.join(ROOT, 'package.json'), 'utf8')).version;

describe('one tarball from `npm pack`', () => {
  let project;
  let command;

  beforeAll(async () => {
    const box = new Sandbox();
    box.git('init', '--quiet');
    await copyCheckoutInto(box);
    const { stdout } = await npm(box.repo, 'pack', '--json', '--pack-destination', box.root);
    project = await installIntoProject(box, path.join(box.root, JSON.parse(stdout)[0].filename));
    command = path.join(project, 'node_modules/.bin/agentctl');
    return () => box.dispose();
  });

  test.each(NODE_VERSIONS)('gives the command, a hook, the board and the typed library on Node %s', async (version) => {
    const box = await sandboxOnNode(version);

    expect(await runIn(box, box.root, command, '--version')).toMatchObject({ stdout: VERSION, stderr: '' });
    await expectDemoToPass(box, command);
    await expectHookToDeny(box, command);
    await expectLibraryToWork(box, project);
    await expectBoardToBeServed(box, command);
  });

  test("keeps Node's compile cache in the home, and away from workers, checks and the project", async () => {
    const box = await sandboxOnNode('24');
    box.env.TMPDIR = path.join(box.root, 'temporary');
    fs.mkdirSync(box.env.TMPDIR);
    const agentctl = (...args) => runIn(box, box.repo, command, ...args);

    await agentctl('--version');
    expect(box.has(box.home)).toBe(false);

    await agentctl('status');
    box.worker(`signal('environment', JSON.stringify(process.env)); ${FIX_AND_ANSWER}`);
    await agentctl('dispatch', box.contract({ verify: [SUM_CHECK, 'env > "$SIGNALS/check"'] }), '--wait');

    const cached = fs.readdirSync(path.join(box.home, 'compile-cache'), { recursive: true, withFileTypes: true });
    expect(cached.some((entry) => entry.isFile())).toBe(true);
    for (const name of ['environment', 'check']) expect(await box.signalled(name)).not.toMatch(/compile.cache/i);
    expect(box.git('status', '--short', '--ignored')).toBe(' M src/sum.js');
    expect(fs.readdirSync(box.env.TMPDIR)).toEqual([]);
  });

  test('gives the schemas and the licences', async () => {
    const box = sandbox();
    const readSchema = "require('@agentctl/cli/schemas/config.schema.json').properties.maxAttempts.default";
    expect((await runIn(box, project, 'node', '--print', readSchema)).stdout).toBe('3');

    const read = (file) => box.read(path.join(project, INSTALLED, file));
    const { dependencies, bundleDependencies } = JSON.parse(read('package.json'));
    const credited = read('dist/THIRD-PARTY-LICENSES.txt').match(/(?<=^-{80}\n)\S+/gm);
    expect(read('LICENSE')).toContain('The agentctl authors');
    expect([...credited, ...bundleDependencies]).toEqual(expect.arrayContaining(Object.keys(dependencies)));
  });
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

/** A sandbox in which `node`, and so the installed command, is that version. */
async function sandboxOnNode(version) {
  const box = sandbox();
  fs.rmSync(path.join(box.bin, 'node'));
  fs.symlinkSync(await findNode(version), path.join(box.bin, 'node'));

  expect(`${(await runIn(box, box.root, 'node', '--version')).stdout}.`).toContain(`v${version}.`);
  return box;
}

async function expectDemoToPass(box, command) {
  const { stdout, stderr } = await runIn(box, box.root, command, 'demo');

  expect(stdout).toContain('The demo passed');
  expect(stderr).toBe('');
}

/** The worker calls the hook as an agent would, before an edit that is out of scope. */
async function expectHookToDeny(box, command) {
  const call = { cwd: box.repo, tool_name: 'Write', tool_input: { file_path: 'README.md', content: '' } };
  box.worker(`
    const { spawnSync } = await import('node:child_process');
    const options = { input: ${JSON.stringify(JSON.stringify(call))}, encoding: 'utf8' };
    signal('hook', JSON.stringify(spawnSync(${JSON.stringify(command)}, ['hook', 'pre-tool-use'], options)));
    ${FIX_AND_ANSWER}
  `);
  await runIn(box, box.repo, command, 'dispatch', box.contract(), '--wait', '--json');

  const { status, stdout, stderr } = JSON.parse(await box.signalled('hook'));
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  expect(JSON.parse(stdout).hookSpecificOutput.permissionDecision).toBe('deny');
  expect(box.read(path.join(box.home, 'runners.log'))).toBe('');
}

async function expectLibraryToWork(box, project) {
  const example = fs.mkdtempSync(path.join(project, 'paginate-'));
  fs.cpSync(path.join(project, INSTALLED, 'examples/paginate'), example, { recursive: true });
  fs.copyFileSync(path.join(import.meta.dirname, 'consumer.ts'), path.join(project, 'consumer.mts'));

  const tsc = path.join(ROOT, 'node_modules/typescript/bin/tsc');
  const nodeTypes = ['--typeRoots', path.join(ROOT, 'node_modules/@types'), '--types', 'node'];
  await runIn(box, project, 'node', tsc, '--strict', '--module', 'nodenext', ...nodeTypes, 'consumer.mts');

  const { stdout, stderr } = await runIn(box, example, 'node', '../consumer.mjs');
  expect(stderr).toBe('');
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
