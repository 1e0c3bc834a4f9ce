import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { startScriptedModel } from './model/server.js';

export const AGENTCTL = path.join(import.meta.dirname, '..', '..', 'bin', 'agentctl.js');

const FILES = {
  'src/subtract.mjs': 'export const subtract = (a, b) => a - b;\n',
  'check.mjs': `import assert from 'node:assert';
import { add } from './src/add.mjs';

assert.equal(add(2, 3), 5);
`,
};

/** A git repository whose check fails until `src/add.mjs` exists, with one agent set up against a scripted model. */
export async function createProject(agent) {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'agentctl-agents-')));
  const [workspace, home, temporary] = ['project', 'home', 'tmp'].map((name) => path.join(root, name));
  for (const folder of [workspace, home, temporary]) fs.mkdirSync(folder);

  const model = await startScriptedModel(workspace);
  onTestFinished(() => {
    model.stop();
    fs.rmSync(root, { recursive: true, force: true, maxRetries: 3 });
  });

  // Nothing is inherited, so no agent can find a real account.
  const env = {
    PATH: [path.dirname(process.execPath), '/usr/bin', '/bin'].join(path.delimiter),
    HOME: home,
    TMPDIR: temporary,
    AGENTCTL_HOME: path.join(root, 'state'),
    HTTPS_PROXY: model.url,
    NO_PROXY: '127.0.0.1',
    ...agent.prepare(home, model.url),
  };
  const run = (program, args, options) =>
    execa(program, args, { cwd: workspace, env, extendEnv: false, stdin: 'ignore', ...options });

  const write = (file, content) => {
    fs.mkdirSync(path.dirname(path.join(workspace, file)), { recursive: true });
    fs.writeFileSync(path.join(workspace, file), content);
  };

  const workers = { [agent.name]: { command: [agent.program], model: agent.model, ...agent.worker } };
  write('agentctl.config.json', JSON.stringify({ defaultWorker: agent.name, graceSeconds: 3, workers }));
  for (const [file, content] of Object.entries(FILES)) write(file, content);

  await run('git', ['init', '--quiet']);
  await run('git', ['add', '.']);
  await run('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '--quiet', '-m', 'Start']);

  /** The built command's JSON output, and its exit code. */
  const agentctl = async (...args) => {
    const { exitCode, stdout, stderr } = await run(process.execPath, [AGENTCTL, ...args, '--json'], { reject: false });
    if (stdout === '') throw new Error(`agentctl printed no result and exited with ${exitCode}: ${stderr}`);
    return { exitCode, result: JSON.parse(stdout) };
  };

  let contracts = 0;
  const contract = (frontmatter) => {
    const file = `contracts/math__add__d${++contracts}.pending.md`;
    const keys = Object.entries(frontmatter).map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`);
    write(file, `---\n${keys.join('')}---\n# Add two numbers\n\nsrc/add.mjs exports add(a, b).\n`);
    return file;
  };

  return {
    root,
    workspace,
    home,
    env,
    model,
    /** Starts any program in the workspace with the project's environment, such as an agent as the lead. */
    run,
    agentctl,
    write,
    has: (file) => fs.existsSync(path.join(workspace, file)),
    /** Writes a contract with this frontmatter, and returns its path. */
    contract,
    dispatch: (frontmatter) => agentctl('dispatch', contract(frontmatter), '--wait'),
  };
}
