import { expect } from 'vitest';
import { BIN } from '../support/sandbox.js';

export const bash = (command) => ({ tool_name: 'Bash', tool_input: { command } });
export const writing = (file_path) => ({ tool_name: 'Write', tool_input: { file_path, content: '' } });
export const patch = (...lines) => ({
  tool_name: 'apply_patch',
  tool_input: { command: ['*** Begin Patch', ...lines, '*** End Patch'].join('\n') },
});

/** Calls a hook as an agent does. Whatever happens, it must exit with 0. */
export async function callHook(box, args, input, env = {}) {
  const { child, ended } = box.start(['hook', ...args], { env });
  child.stdin.on('error', () => {});
  child.stdin.end(typeof input === 'string' ? input : JSON.stringify({ cwd: box.repo, ...input }));

  const ending = await ended;
  expect(ending.code, ending.stderr).toBe(0);
  return ending;
}

/** Returns a function that gives the reason why a tool call is denied, or 'allowed'. */
export const guardIn = (box, env) => async (call) => {
  const { stdout, stderr } = await callHook(box, ['pre-tool-use'], call, env);
  expect(stderr).toBe('');
  if (stdout === '') return 'allowed';

  const { hookSpecificOutput: output } = JSON.parse(stdout);
  expect(output).toMatchObject({ hookEventName: 'PreToolUse', permissionDecision: 'deny' });
  return output.permissionDecisionReason;
};

/** Starts a run whose worker only waits, so that a test can call the hooks in its place. */
export async function waitingRun(box, contract = {}) {
  box.worker('signal(process.env.AGENTCTL_RUN_ID, process.cwd()); await hang();');
  const runId = await box.dispatch(contract);
  const root = await box.signalled(runId);
  return { runId, root, ask: guardIn(box, { AGENTCTL_RUN_ID: runId }) };
}

/** Gives a worker's script `stop()`, which calls the stop hook and resolves to the reason for going on, or null. */
export const STOP_HOOK = `
  const stop = (input = {}) => new Promise((resolve, reject) => {
    const child = spawn(process.execPath, [${JSON.stringify(BIN)}, 'hook', 'stop'], { stdio: ['pipe', 'pipe', 'inherit'] });
    let reply = '';
    child.stdout.on('data', (text) => { reply += text; });
    child.on('close', (code) => code === 0 ? resolve(reply === '' ? null : JSON.parse(reply).reason) : reject(new Error('The hook exited with ' + code)));
    child.stdin.end(JSON.stringify(input));
  });`;
