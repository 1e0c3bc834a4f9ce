import { sandbox } from '../support/sandbox.js';

export const FIXED = {
  status: 'done',
  summary: 'It adds.',
  modifiedFiles: ['src/sum.js'],
  commands: [],
  limitations: [],
};

const PRELUDE = `const args = process.argv.slice(2);
const valueOf = (flag) => args.includes(flag) ? args[args.indexOf(flag) + 1] : undefined;
const FIXED = ${JSON.stringify(FIXED)};
if (args.includes('--version')) { console.log('stand-in 9.8.7'); process.exit(0); }`;

/** How each agent starts a conversation, says something, uses a tool, and ends its turn well or badly. */
const PROTOCOLS = {
  plain: `const begin = (id = 's1') => print({ event: 'session', id });`,

  agy: `const begin = (id = 's1') => print({ event: 'init', conversation_id: id });
    const say = (value) => print({ event: 'step_update', step_update: { text_delta: JSON.stringify(value) } });
    const use = (CommandLine) => print({ event: 'step_update', step_update: { tool_name: 'run_command', tool_info: { parameters: { CommandLine } } } });
    const result = (fields) => print({ event: 'result', result: { status: 'SUCCESS', response: '', ...fields } });
    const finish = (value) => result({ structured_output: value });
    const fail = (error) => result({ status: 'ERROR', error });`,

  codex: `const begin = (id = 's1') => print({ type: 'thread.started', thread_id: id });
    const say = (value) => print({ type: 'item.completed', item: { type: 'agent_message', text: JSON.stringify(value) } });
    const use = (command) => print({ type: 'item.started', item: { type: 'command_execution', command } });
    const finish = (value, usage) => { if (value) say(value); print({ type: 'turn.completed', usage }); };
    const fail = (message) => print({ type: 'turn.failed', error: { message } });`,

  claude: `const begin = (id = 's1') => print({ type: 'system', subtype: 'init', session_id: id });
    const say = (value) => print({ type: 'assistant', message: { content: [{ type: 'text', text: JSON.stringify(value) }] } });
    const use = (command) => print({ type: 'assistant', message: { content: [{ type: 'tool_use', name: 'Bash', input: { command } }] } });
    const finish = (value) => print({ type: 'result', subtype: 'success', is_error: false, structured_output: value });
    const fail = (result) => print({ type: 'result', subtype: 'success', is_error: true, result });`,

  gemini: `const begin = (id = 's1') => print({ type: 'init', session_id: id });
    const say = (value) => JSON.stringify(value).match(/.{1,7}/g).forEach((content) => print({ type: 'message', role: 'assistant', content, delta: true }));
    const use = (command) => print({ type: 'tool_use', tool_name: 'run_shell_command', parameters: { command } });
    const finish = (value) => { if (value) say(value); print({ type: 'result', status: 'success' }); };
    const fail = (message) => print({ type: 'result', status: 'error', error: { message } });`,

  opencode: `if (args[0] === 'session') { print([]); process.exit(0); }
    let sessionID;
    const event = (type, part) => print({ type, sessionID, part });
    const begin = (id = 's1') => { sessionID = id; event('step_start'); };
    const say = (value) => event('text', { text: JSON.stringify(value) });
    const step = (reason) => event('step_finish', { reason, cost: 0, tokens: { input: 10, output: 1 } });
    const use = (command, tool = 'bash') => { event('tool_use', { tool, state: { input: { command } } }); step('tool-calls'); event('step_start'); };
    const finish = (value) => { if (value) say(value); step('stop'); };
    const fail = (message) => print({ type: 'error', sessionID, error: { name: 'APIError', data: { message } } });`,
};

export const AGENTS = ['agy', 'codex', 'claude', 'gemini', 'opencode'];

/** A sandbox whose worker is `body`, taken for an agent of that kind. It can use the worker kit and the words above. */
export function standIn(kind, body, { worker, ...config } = {}) {
  const box = sandbox({ config });
  const command = [process.execPath, `${box.root}/worker-${kind}.mjs`];

  box.worker([PRELUDE, PROTOCOLS[kind] ?? '', body].join('\n'), kind);
  box.configure({ defaultWorker: kind, workers: { [kind]: { kind, command, ...worker } } });
  return box;
}
