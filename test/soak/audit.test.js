import { spawn } from 'node:child_process';
import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../../src/ledger/driver.ts';
import { sandbox, until } from '../support/sandbox.js';
import { audit } from './audit/audit.js';
import { kill, processesOf } from './processes.js';
import { randomStream } from './random.js';
import { contractIn, World } from './world.js';

const onLinux = test.runIf(process.platform === 'linux');

function sleeper(env) {
  const child = spawn('sleep', ['600'], { env, stdio: 'ignore' });
  onTestFinished(() => child.kill('SIGKILL'));
  return child;
}

onLinux("the soak's audit passes a sound home, and names each kind of damage that is planted in it", async () => {
  const world = new World(sandbox());
  const { box } = world;
  const project = world.addProject('lead');
  const run = (task) => {
    const contract = contractIn(project, task, { manner: 'good', random: randomStream(1, task) });
    return world.command(project, ['dispatch', contract, '--wait']);
  };
  const [first, second] = [await run('first'), await run('second')];
  await until(() => processesOf(box).length === 0);
  expect(await audit(world, 1)).toEqual([]);
  expect(await audit(world, 2)).toEqual(['The peak of live dispatches is 1, short of 2']);

  await world.command(project, ['task', 'reopen', 'first', '--reason', 'Planted']);
  const ledger = connect(`${box.home}/ledger.sqlite`);
  ledger.exec(`
    UPDATE runs SET status = 'RUNNING' WHERE id = '${first.runId}';
    UPDATE runs SET attemptCounted = 0 WHERE id = '${second.runId}';
    INSERT INTO turns (holder, tree, shared) VALUES ('nobody', '/somewhere', 0)`);
  ledger.close();
  const { pid } = sleeper(box.env);
  fs.mkdirSync(`${box.home}/mirrors/old`, { recursive: true });
  fs.appendFileSync(first.logArtifact, 'More.');
  box.write(`${box.signals}/${second.runId}`, 'started\nstarted\nbad\n');
  project.write('src/.agentctl-0123456789abcdef.tmp', '');
  project.write('src/second.txt', 'done by another');
  project.write('mine/untracked.txt', 'Other bytes.');
  project.git('reset', '--quiet', 'HEAD^');
  project.git('commit', '--quiet', '--message=Swept in', '--only', 'mine/dirty.txt');

  expect(await audit(world)).toEqual(
    [
      `Run ${first.runId} still reads as RUNNING`,
      `A process is left: ${pid}`,
      'A mirror is left',
      'A turn is left',
      'A temporary file is left',
      "lost the user's bytes in mine/untracked.txt",
      'lost the staged version of mine/staged.txt',
      `lost the commit ${project.commits[1]}`,
      "has the user's uncommitted work",
      `Run ${second.runId} delivered src/second.txt, which reads "done by another"`,
      'is RUNNING in the ledger and SUCCESS in its result',
      'started its worker twice',
      'calls bad work good',
      `Wrong hash: ${first.logArtifact}`,
      'verify-hash fails',
      `Run ${second.runId} is miscounted`,
      'first shows cycle 2',
      'second shows 0 implementation attempts, not 1',
    ].map((words) => expect.stringContaining(words)),
  );
});

onLinux('the soak kills only its own processes, and counts only those that were alive', async () => {
  const box = sandbox();
  const [own, other] = [sleeper(box.env), sleeper({ ...box.env, AGENTCTL_HOME: `${box.home}-other` })];

  expect(kill(box, other.pid)).toBe(false);
  expect(kill(box, own.pid)).toBe(true);
  await until(() => own.signalCode === 'SIGKILL');

  expect(kill(box, own.pid)).toBe(false);
  expect(other.signalCode).toBe(null);
});
