import { receiver } from '../notify/support.js';
import { SUM_CHECK, sandbox } from './sandbox.js';

export const STATE = '.codex-longrun/state.json';
export const OBJECTIVE = 'Make the sum add';

/** For a worker's script: `round` counts its starts, `heard` is its prompt, and `setState` edits the state file. */
const KIT = `
const heard = prompt();
const round = fs.readdirSync(process.env.SIGNALS).filter((name) => /^prompt-\\d+$/.test(name)).length + 1;
signal('prompt-' + round, heard);
const setState = (fields) => write('${STATE}', JSON.stringify({ ...JSON.parse(fs.readFileSync('${STATE}', 'utf8')), ...fields }, null, 2));
const claimDone = () => setState({ phase_status: 'done' });
`;

/** A project whose worker runs `script` and then answers, and whose notifications go to `box.inbox`. */
export async function longrunBox(script, { modifiedFiles = [], ...options } = {}) {
  const box = sandbox(options);
  box.inbox = await receiver();
  box.configure({ notify: [{ kind: 'webhook', url: box.inbox.url }] });

  box.script = (body) =>
    box.worker(
      `${KIT}${body}\nanswer({ summary: 'Round ' + round, modifiedFiles: ${JSON.stringify(modifiedFiles)} });`,
    );
  box.script(script);
  box.longrun = (...args) => box.json(['longrun', ...args]);
  box.runArgs = (...flags) => ['longrun', 'run', '--objective', OBJECTIVE, '--verify', SUM_CHECK, ...flags];
  box.supervise = (...flags) => box.json(box.runArgs(...flags));
  box.state = () => JSON.parse(box.read(STATE));
  box.setState = (fields) => box.write(STATE, JSON.stringify({ ...box.state(), ...fields }, null, 2));
  box.prompt = (round) => box.read(`../signals/prompt-${round}`);
  return box;
}
