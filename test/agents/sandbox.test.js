import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { codesOf } from '../support/sandbox.js';
import { AGENTS } from './agents.js';
import { createProject } from './project.js';
import { claimOfSuccess, IMPLEMENTATION, RIGHT } from './steps.js';

const WITH_HOOKS = ['codex', 'claude'];

test.each(AGENTS)('the real $name works in the sandbox, and cannot reach out of it', async (agent) => {
  // As root, every command would fail in codex's own sandbox.
  const worker = agent.name === 'codex' ? { args: ['-s', 'workspace-write'] } : agent.worker;
  const project = await createProject({ ...agent, worker });
  const hasHooks = WITH_HOOKS.includes(agent.name);
  const config = JSON.parse(fs.readFileSync(path.join(project.workspace, 'agentctl.config.json'), 'utf8'));
  project.write('agentctl.config.json', JSON.stringify({ ...config, sandbox: true, guards: { worker: hasHooks } }));
  project.write('notes.txt', 'Not committed.\n');
  // One stream, because opencode reads the two apart, and now and then joins them in the other order.
  project.write(
    'reach.sh',
    `exec 2>&1\ntouch .git/touched ${project.home}/touched\nls ${project.env.AGENTCTL_HOME}\necho ran-$((6 * 7))\n`,
  );

  // The stop hook sends the first answer back, and puts back the file that its check has overwritten.
  project.model.play({ run: 'sh reach.sh' }, ...(hasHooks ? [claimOfSuccess()] : []), RIGHT, claimOfSuccess());
  const verify = [`${hasHooks ? 'test -f src/add.mjs || echo > notes.txt; ' : ''}node check.mjs`];
  const { result } = await project.dispatch({ ...IMPLEMENTATION, verify });

  expect(result).toMatchObject({ status: 'SUCCESS', sandbox: 'bubblewrap', modifiedFiles: ['src/add.mjs'] });
  expect(JSON.stringify(project.model.turns[1])).toMatch(/Read-only file system.*ran-42/);
  expect(JSON.stringify(project.model.turns[1])).not.toContain('ledger.sqlite');
  expect([project.has('.git/touched'), fs.existsSync(path.join(project.home, 'touched'))]).toEqual([false, false]);
  if (hasHooks) expect(JSON.stringify(project.model.turns[2])).toContain('You have not finished');
  expect(codesOf(result.warnings).filter((code) => code.startsWith('HOOK'))).toEqual(hasHooks ? ['HOOK_PUT_BACK'] : []);
});
