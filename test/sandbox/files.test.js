import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { codesOf, FIX, FIX_AND_ANSWER, SUM_CHECK, SUM_FILES, sandbox } from '../support/sandbox.js';
import { confined, TRIED, withBubblewrap } from './support.js';

async function listen(...address) {
  const server = net.createServer((socket) => socket.end());
  await new Promise((resolve) => server.listen(...address, resolve));
  onTestFinished(() => server.close());
  return server.address();
}

const CONNECT = `import net from 'node:net';
const connect = (...to) => new Promise((end) => net.connect(...to).on('connect', () => end('connected')).on('error', (error) => end(error.code)));`;

test('in a worktree, the worker, the setup and every check write only where they may, and see no secret', async () => {
  const files = { ...SUM_FILES, '.gitignore': 'private\n', 'private/token.txt': 'token' };
  const box = confined({ files, rules: { write: ['~/extra'], hide: ['private/token.txt'], network: false } });
  const at = (...parts) => path.join(box.root, ...parts);
  box.write(at('user/.ssh/id'), 'key');
  box.write(at('signing-key'), 'key');
  box.git('config', 'user.signingkey', at('signing-key.pub'));
  box.write(at('held/test/held.js'), "import './sum.test.js';");
  box.env.SSH_AUTH_SOCK = await listen(at('agent.sock'));
  const { port } = await listen(0, '127.0.0.1');

  const look = `${TRIED} ${CONNECT} import { execSync } from 'node:child_process';
    const root = ${JSON.stringify(box.root)};
    const seen = {
      usersFile: [read(root + '/repo/README.md'), put(root + '/repo/README.md'), put(root + '/repo/.git/config')],
      elsewhere: [put(root + '/user/.profile'), put(root + '/home/planted')],
      ownGit: [put('.git/config'), tried(() => fs.renameSync('.git', 'moved')), String(execSync('git log --format=%s'))],
      allowed: [put('/tmp/left-by-a-sandbox'), put(root + '/user/extra/file'), put(root + '/user/.cache/file')],
      home: read(root + '/home/ledger.sqlite'),
      keys: [read(root + '/user/.ssh/id'), read(root + '/signing-key'), await connect(root + '/agent.sock')],
      hidden: [read('private/token.txt'), read(root + '/repo/private/token.txt'), tried(() => fs.renameSync('private', 'p'))],
      heldOut: [read(root + '/held/test/held.js'), read(root + '/contracts/core__sum__d1.pending.md')].map((text) => /test/.test(text)),
      network: await connect(${port}, '127.0.0.1'),
    };
    fs.appendFileSync(root + '/signals/seen', JSON.stringify([process.argv[2] ?? 'worker', process.cwd(), seen]) + '\\n');`;
  box.write(at('look.mjs'), `import fs from 'node:fs'; ${look}`);
  box.worker(`${look} ${FIX_AND_ANSWER}`);
  box.configure({ copy: ['private'], setup: [`node ${at('look.mjs')} setup`] });

  const held = { command: `node ${at('look.mjs')} held-out && node test/held.js`, holdout: at('held') };
  const result = await box.run({ verify: [`node ${at('look.mjs')} check && ${SUM_CHECK}`, held] }, ['--worktree']);

  expect(result).toMatchObject({ deliverable: true, sandbox: 'bubblewrap', proof: { verdict: 'proved' } });
  const sightings = box.read(at('signals/seen')).trim().split('\n').map(JSON.parse);
  const places = sightings.map(([who, folder]) => `${who} ${folder === result.worktree ? 'worktree' : 'clean'}`);
  expect(places.slice(0, 4)).toEqual(['setup worktree', 'check worktree', 'worker worktree', 'check worktree']);
  expect(places).toContain('held-out clean');
  for (const [who, , seen] of sightings) {
    expect(seen, who).toEqual({
      usersFile: ['# Sum\n', 'EROFS', 'EROFS'],
      elsewhere: ['EROFS', 'EROFS'],
      ownGit: ['EROFS', 'EBUSY', 'test\n'],
      allowed: ['done', 'done', 'done'],
      home: 'ENOENT',
      keys: ['ENOENT', '', expect.stringMatching(/^E/)],
      hidden: ['', '', 'EBUSY'],
      heldOut: [who === 'held-out', who === 'held-out'],
      network: who === 'worker' || who === 'setup' ? 'connected' : 'ECONNREFUSED',
    });
  }
  expect([fs.existsSync('/tmp/left-by-a-sandbox'), box.has(at('home/runs', result.runId, 'sandbox'))]).toEqual([
    false,
    false,
  ]);

  // The combined check runs the worker's code too.
  box.write('other.txt', 'The user has gone on.\n');
  fs.rmSync(at('signals/seen'));
  expect(await box.json(['accept', result.runId])).toMatchObject({ exit: 0, state: 'accepted' });
  const later = box.read(at('signals/seen')).trim().split('\n').map(JSON.parse);
  expect(new Set(later.map(([, , seen]) => seen.home))).toEqual(new Set(['ENOENT']));
});

test('a task stays in the sandbox through a retry, a recheck and a contract that says nothing, and leaving it is noted', async () => {
  const box = withBubblewrap(sandbox({ config: { proof: false, maxAttempts: 9 } }));
  box.worker(`${TRIED} ${FIX} answer({ status: 'failed', summary: put('.git/probe') + ' ' + put('../outside') });`);
  const sandboxed = { sandbox: 'bubblewrap', summary: 'EROFS EROFS' };

  const first = await box.run({}, ['--sandbox']);
  expect(first).toMatchObject({ ...sandboxed, modifiedFiles: ['src/sum.js'] });
  const { contract } = await box.json(['retry', first.runId]);
  expect(box.read(contract)).toContain('\nsandbox: true\n');
  expect(await box.json(['recheck', first.runId])).toMatchObject({ sandbox: 'bubblewrap' });

  const silent = await box.run({ name: 'core__sum__silent' });
  expect(silent).toMatchObject(sandboxed);
  expect(codesOf(silent.warnings)).toContain('SANDBOX_KEPT');

  const left = await box.run({ name: 'core__sum__left', sandbox: false });
  expect(left).toMatchObject({ sandbox: null, summary: 'done done' });
  expect(codesOf(left.warnings)).toContain('SANDBOX_DROPPED');
});

test('without a bubblewrap that works, nothing runs, no attempt is used, and doctor says what to do', async () => {
  const box = sandbox();
  box.worker("signal('started');");
  const contract = box.contract({ verify: [`touch ${box.signals}/started`] });
  const doctor = async () => (await box.json(['doctor'])).checks.find(({ name }) => name === 'sandbox');
  const refused = (cause) => ({
    exit: 4,
    workerError: { code: 'SANDBOX_UNAVAILABLE', message: expect.stringMatching(cause) },
    attemptCounted: false,
    sandbox: null,
  });

  const missing = await box.run(contract, ['--sandbox']);
  expect(missing).toMatchObject(refused(/not on the PATH.*apt install bubblewrap/));
  expect(missing.next.command).toMatch(/ --sandbox\b/);
  expect(await doctor()).toMatchObject({ status: 'absent', hint: expect.stringContaining('apt install bubblewrap') });

  const forbidden = '#!/bin/sh\necho "bwrap: setting up uid map: Permission denied" >&2; exit 1\n';
  fs.writeFileSync(path.join(box.bin, 'bwrap'), forbidden, { mode: 0o755 });
  box.configure({ sandbox: true, setup: [`touch ${box.signals}/started`] });
  expect(await box.run(contract, ['--worktree'])).toMatchObject(refused(/uid map.*AppArmor/));
  expect(await doctor()).toMatchObject({ status: 'failed' });
  expect(fs.readdirSync(box.signals)).toEqual([]);

  fs.rmSync(path.join(box.bin, 'bwrap'));
  withBubblewrap(box);
  expect(await doctor()).toMatchObject({ status: 'ok' });
});
