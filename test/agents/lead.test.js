import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { AGENTS } from './agents.js';
import { startScriptedModel } from './model/server.js';
import { createProject } from './project.js';

const AGENTCTL = path.join(import.meta.dirname, '..', '..', 'bin', 'agentctl.js');
const [codex, claude] = ['codex', 'claude'].map((name) => AGENTS.find((agent) => agent.name === name));

const CONTRACT = `---
scope: [src/**]
verify: [node check.mjs]
---
# Add two numbers
`;

test('codex, set up by init alone, dispatches to claude over MCP and receives a verified result', async () => {
  const leadModel = await startScriptedModel();
  onTestFinished(() => leadModel.stop());

  let env;
  const project = await createProject({
    ...claude,
    prepare(home, url) {
      const root = path.dirname(home);
      const place = { HOME: home, TMPDIR: path.join(root, 'tmp'), AGENTCTL_HOME: path.join(root, 'state') };
      const network = { HTTPS_PROXY: url, NO_PROXY: '127.0.0.1' };
      const PATH = [path.dirname(process.execPath), '/usr/bin', '/bin'].join(path.delimiter);
      env = { PATH, ...place, ...network, ...claude.prepare(home, url), ...codex.prepare(home, leadModel.url) };
      return env;
    },
  });
  const { workspace } = project;
  const run = (program, ...args) => execa(program, args, { cwd: workspace, env, extendEnv: false, stdin: 'ignore' });

  // The key and the model's address are not here: they must reach claude through the lead's environment.
  const quiet = { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1', DISABLE_AUTOUPDATER: '1' };
  project.write(
    'agentctl.config.json',
    JSON.stringify({ workers: { claude: { command: [claude.program], model: claude.model, env: quiet } } }),
  );
  const taskFile = path.join(workspace, 'math__add__d1.pending.md');
  fs.writeFileSync(taskFile, CONTRACT);
  await run(process.execPath, AGENTCTL, 'init', '--lead', 'codex');

  project.model.play(
    { create: 'src/add.mjs', content: 'export const add = (a, b) => a + b;\n' },
    { answer: { summary: 'Added.', modifiedFiles: ['src/add.mjs'], commands: [], limitations: [] } },
  );
  const call = (tool, input) => ({ namespace: 'mcp__agentctl', tool, input });
  leadModel.play(
    call('execute_engineering_task', { taskFile, workspace, workerType: 'claude' }),
    call('await_task_execution_result', { runId: taskFile }),
    { say: 'Done.' },
  );
  // The script calls a tool in its first turn. On a busy machine, codex would begin that before the server is up.
  const waitForServer = ['-c', 'mcp_optional_startup_grace_ms=30000'];
  await run(
    codex.program,
    'exec',
    ...waitForServer,
    '--trust',
    '-s',
    'read-only',
    '-m',
    codex.model,
    'Have the addition written.',
  );

  const { stdout } = await run(process.execPath, AGENTCTL, 'await', taskFile, '--json');
  const result = JSON.parse(stdout);
  expect(result).toMatchObject({ status: 'SUCCESS', workerType: 'claude', modifiedFiles: ['src/add.mjs'] });

  const received = JSON.stringify(leadModel.turns.at(-1).input.at(-1));
  for (const fact of ['SUCCESS', result.resultHash, result.logHash]) expect(received).toContain(fact);
  expect(JSON.stringify(leadModel.turns[0])).toContain('agentctl/SKILL.md');
});
