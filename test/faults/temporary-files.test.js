import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { planned } from '../support/phases.js';
import { FIX, FIX_AND_ANSWER, sandbox } from '../support/sandbox.js';

/** Options under which the first process that is about to finish a temporary file in `folder` is killed instead. */
function dyingIn(box, folder, call = 'renameSync') {
  const script = `${box.root}/die.cjs`;
  box.write(
    script,
    `const fs = require('node:fs');
     const real = fs.${call};
     fs.${call} = (file, ...rest) => {
       const mark = ${JSON.stringify(`${box.signals}/died`)};
       if (!String(file).startsWith(${JSON.stringify(`${folder}/.agentctl-`)}) || fs.existsSync(mark)) return real(file, ...rest);
       fs.writeFileSync(mark, '');
       process.kill(process.pid, 'SIGKILL');
     };`,
  );
  return { env: { NODE_OPTIONS: `--require ${script}` } };
}

const straysIn = (folder) => fs.readdirSync(folder).filter((name) => name.endsWith('.tmp'));

test('a runner killed while it puts the result beside the contract leaves no temporary file there', async () => {
  const box = sandbox();
  box.worker(FIX_AND_ANSWER);

  const result = await box.run({}, [], dyingIn(box, box.contracts));

  expect(box.has('../signals/died')).toBe(true);
  expect(result).toMatchObject({ exit: 0, resultArtifact: expect.stringContaining(box.contracts) });
  expect(straysIn(box.contracts)).toEqual([]);
});

test('an undo that is repeated after a kill leaves no temporary file', async () => {
  const box = sandbox();
  box.worker(`${FIX} answer();`);
  const { runId } = await box.run();

  expect((await box.cli(['undo', runId], dyingIn(box, box.path('src')))).code).toBeNull();
  expect(straysIn(box.path('src'))).toHaveLength(1);
  await box.cli(['undo', runId]);

  expect(box.git('status', '--short')).toBe('');
});

test.each([
  ['writes its index', 'phases/mvp', 'renameSync'],
  ['commits', '.git', 'rmSync'],
])('a phase that goes on after a kill while it %s leaves no temporary file', async (_, folder, call) => {
  const box = planned({ steps: 1 });

  expect((await box.cli(['phase', 'run', 'mvp'], dyingIn(box, box.path(folder), call))).code).toBeNull();
  expect(straysIn(box.path(folder))).toHaveLength(1);

  expect(await box.runPhase()).toMatchObject({ exit: 0 });
  expect(straysIn(box.path(folder))).toEqual([]);
});

test('the temporary file of a writer that is still alive is left alone', async () => {
  const box = sandbox();
  const nameBy = (pid) => `.agentctl-${pid.toString(16).padStart(8, '0')}00000000.tmp`;
  for (const pid of [process.pid, spawnSync('true').pid]) box.write(`${box.contracts}/${nameBy(pid)}`, '');

  await box.run({ task_type: 'validation', worker: 'none', verify: ['true'] });

  expect(straysIn(box.contracts)).toEqual([nameBy(process.pid)]);
});
