import { expect, test } from 'vitest';
import { openBoard } from '../../support/board.js';
import { connect } from '../../support/mcp.js';
import { pipelineBox } from '../../support/pipeline.js';
import { BIN, until } from '../../support/sandbox.js';

test('the words of a retry, a resume and a resolution reach the worker, the merger and the reviewer, by every way in', {
  timeout: 240_000,
}, async () => {
  const box = pipelineBox({
    config: { maxAttempts: 1 },
    work: `
      if (task.endsWith('.merge')) { if (heard.includes('Keep both.')) write('src/a.txt', 'both'); }
      else if (heard.includes('Write the file.')) write('src/a.txt', heard.includes('Obey the hook.') ? 'tidy' : 'untidy');`,
  });
  const board = await openBoard(box);
  const { call } = await connect(box, { command: process.execPath, args: [BIN, 'mcp', '--pipeline'], env: box.env });
  const reaches = async (task, status) => {
    await until(async () => (await box.pipeline('status')).tasks.at(task).status === status);
    await box.idle();
  };
  box.hook('pre-commit', '! grep -q untidy src/a.txt');
  await box.add('a');
  expect((await box.go()).states).toEqual({ a: 'failed' });

  await call('v1_retry_task', {
    task_id: (await box.show('a')).id,
    reason: 'It was idle.',
    feedback: 'Write the file.',
  });
  await reaches(0, 'blocked');
  expect(box.heard('a', 'implementation', 2)).toContain('It was idle.');

  // The work has passed its checks, so only the words bring a worker back. Meanwhile the base gains a conflict.
  box.write('src/a.txt', 'base');
  box.git('add', 'src/a.txt');
  box.git('commit', '--message=Meanwhile');
  const { id, version } = await box.show('a');
  await board.act({ on: 'plan-task', action: 'resume', id, version }, 'Obey the hook.');
  await reaches(-1, 'merge_conflict');

  const { taskId } = (await box.pipeline('status')).tasks.at(-1);
  await box.pipeline('resolve', taskId, 'Keep both.', '--reason', 'Each is needed.');
  expect(await box.go()).toMatchObject({ exit: 0 });
  expect(box.read('src/a.txt')).toBe('both');
  expect(box.heard(`${taskId}.merge`, 'review', 1)).toContain('Each is needed.\nKeep both.');
});
