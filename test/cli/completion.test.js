import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { BIN, FIX_AND_ANSWER, sandbox } from '../support/sandbox.js';

/** What bash's completion function offers at the end of `line`. It is called as bash calls it. */
async function bashOf(box) {
  box.write('../completion.bash', (await box.cli(['completion', 'bash'])).stdout);
  fs.symlinkSync(BIN, `${box.bin}/agentctl`);
  const script = `source "$0"; COMP_LINE=$1; COMP_POINT=\${#1}; read -ra spec <<<"$(complete -p agentctl)"
    "\${spec[-2]}" agentctl "\${1##*[ =:]}"; printf '%s\\n' "\${COMPREPLY[@]}"`;

  return (line) => {
    const options = { cwd: box.repo, env: { ...box.env, LC_ALL: 'C.UTF-8' }, encoding: 'utf8' };
    const { stdout, stderr } = spawnSync('bash', ['-c', script, box.path('../completion.bash'), line], options);
    expect(stderr).toBe('');
    return stdout.split('\n').filter(Boolean);
  };
}

test('bash completes commands, flags, choices and names, and neither runs what is typed nor makes a home', async () => {
  const box = sandbox();
  const offered = await bashOf(box);

  expect(offered('agentctl --json task re')).toEqual(['reopen']);
  expect(offered('agentctl diff x --st')).toEqual(['--stat']);
  expect(offered('agentctl new "A title" --type=re')).toEqual(['research', 'review']);
  expect(offered('agentctl pipeline events --type merge:comp')).toEqual(['completed']);
  expect(offered('agentctl run $(touch made) --race codex,scr')).toEqual(['codex,script']);
  expect(offered('agentctl await ')).toEqual([]);
  expect([box.has('made'), fs.existsSync(box.home)]).toEqual([false, false]);

  box.worker(FIX_AND_ANSWER);
  const { runId } = await box.run({ task: '求和' });
  expect(offered('agentctl cancel other ')).toEqual(['求和', runId]);
  expect(offered('agentctl task show co')).toEqual(['core/求和']);
  expect(offered(`agentctl -C '${box.user}' await `)).toEqual([]);

  box.write('agentctl.config.json', '{ broken');
  expect(offered('agentctl dispatch --worker ')).toEqual([]);
});
