import path from 'node:path';
import { expect, test } from 'vitest';
import { hookSettings, isOwnHook } from '../../src/workers/hook-settings.ts';
import { pipelineBox } from '../support/pipeline.js';
import { SUM_CHECK, sandbox } from '../support/sandbox.js';
import { exhausted } from '../support/tasks.js';
import { bash, callHook, guardIn, patch, writing } from './support.js';

async function openTask() {
  const box = sandbox({ config: { guards: { lead: true } } });
  box.worker('answer();');
  await box.run();
  return { box, ask: guardIn(box) };
}

test('while a task is open, the lead may edit neither its source nor a test, and keeps its own files', async () => {
  const { ask } = await openTask();

  expect(await ask(writing('src/sum.js'))).toContain('core/sum');
  expect(await ask(bash('echo x > src/sum.js'))).toContain("the worker's to edit");
  expect(await ask(patch('*** Update File: test/sum.test.js'))).toContain('testing contract');
  for (const file of ['src/a__b__c.pending.md', 'agentctl.config.json', 'docs/report.md']) {
    expect(await ask(writing(file)), file).toBe('allowed');
  }
});

test('while a task is open, the lead runs no check, worker or git command that rewrites, and reads no ledger', async () => {
  const { box, ask } = await openTask();
  const denied = {
    [`cd . && ${SUM_CHECK} --verbose`]: 'validation contract',
    'npm --silent run build': 'validation contract',
    'npx vitest run': 'validation contract',
    'codex exec "fix it"': 'starts a worker',
    [`node ${box.root}/worker-script.mjs`]: 'starts a worker',
    'git -C src commit -am done': 'git commit',
    'git restore src/sum.js': 'git restore',
    'git commit -n': 'git commit',
    'rm -rf src': "the worker's to edit",
    'rm -r test': 'is a test',
    'git rm src/sum.js': "the worker's to edit",
    'git checkout src/sum.js': 'git checkout',
    'git checkout HEAD src': 'git checkout',
    'git switch -f docs': 'git switch',
    'git stash': 'git stash',
    'sqlite3 "$AGENTCTL_HOME/ledger.sqlite" .dump': 'ledger',
  };
  for (const [command, reason] of Object.entries(denied)) expect(await ask(bash(command)), command).toContain(reason);
  expect(await ask({ tool_name: 'Read', tool_input: { file_path: path.join(box.home, 'ledger.sqlite') } })).toContain(
    'ledger',
  );

  const allowed = [
    'agentctl new "Fix it" --verify "npm test" --worker codex',
    'git diff && git status && cat test/sum.test.js',
    'grep -r "npm test" . | grep ledger.sqlite',
    'git clean -n; git restore --help; git commit --dry-run; git stash list; git checkout -b fix; rm -rf dist',
    'claude plugin list; codex features list',
    'codex --version; node tools/report.js',
    `git -C ${box.user} commit`,
  ];
  for (const command of allowed) expect(await ask(bash(command)), command).toBe('allowed');
});

test('a takeover opens the source to the lead, and nothing else', async () => {
  const { box } = await exhausted();
  box.configure({ guards: { lead: true } });
  const ask = guardIn(box);

  expect(await ask(writing('src/sum.js'))).toBe('allowed');
  expect(await ask(writing('test/sum.test.js'))).toContain('is a test');
  expect(await ask(bash(SUM_CHECK))).toContain('validation contract');
  expect(await ask(bash('agentctl -C . takeover --check sum'))).toContain("a person's own edits");
  expect(await ask(bash('npx agentctl --json continue sum "Try again"'))).toContain("a person's follow-up");
  expect(await ask(bash('agentctl takeover sum --brief'))).toBe('allowed');
});

test('the guard does nothing when it is off, or once the task is closed', async () => {
  const { box, ask } = await openTask();

  box.configure({ guards: { lead: false } });
  expect(await ask(writing('src/sum.js'))).toBe('allowed');

  box.configure({ guards: { lead: true } });
  await box.cli(['task', 'close', 'sum']);
  expect(await ask(writing('src/sum.js'))).toBe('allowed');
});

test("session-start prints the path of the lead's state, and only if there is one", async () => {
  const box = sandbox();
  expect(await callHook(box, ['session-start'], {})).toMatchObject({ stdout: '', stderr: '' });

  box.write('.ai-session/state.json', '{"goal": "private"}');
  expect((await callHook(box, ['session-start'], {})).stdout).toBe(`${box.path('.ai-session/state.json')}\n`);
});

test('bad input, bad flags and a broken configuration let the agent go on, with a note', async () => {
  const { box } = await openTask();
  const expectNote = async (args, input, note) =>
    expect(await callHook(box, args, input)).toMatchObject({ stdout: '', stderr: expect.stringMatching(note) });

  for (const input of ['', '{"tool_name":', '[]']) await expectNote(['pre-tool-use'], input, /not a JSON object\n$/);
  await expectNote(['stop'], 'x'.repeat(17 * 1024 * 1024), /over 16 MiB/);
  await expectNote(['post-tool-use'], {}, /not one of/);
  await expectNote(['stop', '--unheard-of'], {}, /--unheard-of/);
  await expectNote(['stop', '--run', 'abc'], {}, /not in the home/);

  box.write('agentctl.config.json', '{"guards": {"relatedTests": ["cobol"]}}');
  await expectNote(['pre-tool-use'], writing('src/sum.js'), /guards\.relatedTests/);
});

test('a missing home is no obstacle, and is not created', async () => {
  const box = sandbox({ config: { guards: { lead: true } } });

  expect(await guardIn(box, { AGENTCTL_RUN_ID: 'abc' })(bash('git commit'))).toBe('allowed');
  expect(box.has(box.home)).toBe(false);
});

test("agentctl knows its own registered hooks from anybody else's", () => {
  const groups = Object.values(hookSettings('claude', ['/opt/my node', '/opt/cli.js'], "/home/o'neil")).flat();

  expect(groups.map(({ hooks }) => isOwnHook(hooks[0].command))).toEqual([true, true, true, true]);
  expect(isOwnHook('agentctl hook stop')).toBe(true);
  expect(isOwnHook('lefthook hook stop')).toBe(false);
});

test("in a pipeline task's worktree, a denial names the pipeline's commands", async () => {
  const box = pipelineBox({ pipeline: { approval: 'human' } });
  box.configure({ guards: { lead: true } });
  await box.add('a');
  await box.go();
  const { id, worktree } = await box.show('a');
  const ask = (command) => guardIn(box)({ ...bash(command), cwd: worktree });

  expect(await ask('echo x > src/a.txt')).toContain(`agentctl pipeline request-changes ${id}`);
  expect(await ask('echo x > test/sum.test.js')).toContain(`agentctl pipeline request-changes ${id}`);
  expect(await ask('npm test')).toContain(`agentctl pipeline show ${id}`);
  expect(await ask('git commit')).toContain(`agentctl pipeline cancel ${id}`);
});
