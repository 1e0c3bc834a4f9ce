import { execFileSync, spawn, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, vi } from 'vitest';
import { stringify } from 'yaml';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
/** `AGENTCTL_TEST_BIN` runs the tests on another build, for instance to see a new test fail on the last release. */
export const BIN = process.env.AGENTCTL_TEST_BIN ?? path.join(ROOT, 'bin', 'agentctl.js');
const WORKER_KIT = new URL('./worker-kit.js', import.meta.url).href;

/** The only programs on a sandbox's PATH, so that no test can reach an agent installed on the machine. */
const TOOLS = 'basename bash cat cp env git grep mkdir mkfifo ps rm sed sh sleep touch uname'.split(' ');

export const SUM_FILES = {
  'src/sum.js': 'export const sum = (a, b) => a - b;\n',
  'test/sum.test.js': "import { sum } from '../src/sum.js';\nif (sum(2, 3) !== 5) throw new Error('2 + 3 is not 5');\n",
  'package.json': '{ "type": "module" }\n',
  'README.md': '# Sum\n',
};
export const SUM_CHECK = 'node test/sum.test.js';
export const FIX = "write('src/sum.js', 'export const sum = (a, b) => a + b;\\n');";
export const FIX_AND_ANSWER = `${FIX} answer({ modifiedFiles: ['src/sum.js'] });`;

/** A check that fails at once in the baseline, and runs `command` only on the mended code. */
export const afterFix = (command) => `grep -q + src/sum.js || exit 1; ${command}`;

/** A condition that is slow to check, as one that runs a command is, is checked less often, to leave the work a core. */
export function until(condition) {
  const check = async () => {
    const startedAt = performance.now();
    const value = await condition();
    if (!value) await sleep(Math.min(2 * (performance.now() - startedAt), 1500));
    return value;
  };
  return vi.waitUntil(check, { timeout: 60_000, interval: 25 });
}

export function isAlive(pid) {
  // Otherwise a pid that was never learnt would pass for that of a process which has ended.
  expect(String(pid)).toMatch(/^[1-9]\d*$/);
  const { stdout, error } = spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' });
  if (error) throw error;
  return stdout !== '' && !stdout.startsWith('Z');
}

/** A project, a home and a folder for contracts of its own, which last for one test. */
export function sandbox({ files = SUM_FILES, git = true, commit = true, config = {}, initFlags = [] } = {}) {
  const box = new Sandbox();
  onTestFinished(async () => {
    await box.dispose();
    expect(box.ignoredFailures(), 'Commands failed, and the test never looked at how they ended').toEqual([]);
  });

  box.worker('');
  box.configure(config);
  for (const [file, content] of Object.entries(files)) box.write(file, content);
  if (git) box.git('init', '--quiet', '--initial-branch=main', ...initFlags);
  if (git && commit) box.commit();
  return box;
}

export class Sandbox {
  #config = { defaultWorker: 'script', graceSeconds: 1, workers: {} };
  #contracts = 0;
  #ignoredFailures = new Map();

  constructor() {
    this.root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'agentctl-test-')));
    for (const name of ['repo', 'contracts', 'bin', 'user', 'signals']) {
      this[name] = path.join(this.root, name);
      fs.mkdirSync(this[name]);
    }
    this.home = path.join(this.root, 'home');

    fs.symlinkSync(process.execPath, path.join(this.bin, 'node'));
    this.addTools(TOOLS);

    this.env = {
      PATH: this.bin,
      HOME: this.user,
      AGENTCTL_HOME: this.home,
      SIGNALS: this.signals,
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_AUTHOR_NAME: 'Test',
      GIT_AUTHOR_EMAIL: 'test@example.com',
      GIT_COMMITTER_NAME: 'Test',
      GIT_COMMITTER_EMAIL: 'test@example.com',
    };
  }

  /** Goes into the user's configuration, so that the workspace holds only what a test puts there. */
  configure(config) {
    this.#config = { ...this.#config, ...config, workers: { ...this.#config.workers, ...config.workers } };
    this.write(path.join(this.user, '.config/agentctl/agentctl.config.json'), JSON.stringify(this.#config));
  }

  /** Makes `body` a plain worker. It may use everything in worker-kit.js. */
  worker(body, name = 'script') {
    const script = this.workerScript(name);
    fs.writeFileSync(script, `import '${WORKER_KIT}';\n${body}\n`);
    this.configure({ workers: { [name]: { kind: 'plain', command: [process.execPath, script] } } });
  }

  addTools(names) {
    for (const name of names) fs.symlinkSync(locateTool(name), path.join(this.bin, name));
  }

  workerScript(name = 'script') {
    return path.join(this.root, `worker-${name}.mjs`);
  }

  /** Writes a contract and returns its path. Each gets a new dispatch id unless `name` is given. */
  contract({ name, task = 'sum', folder = this.contracts, body = '# Fix the sum\nMake it add.\n', ...keys } = {}) {
    const file = path.join(folder, `${name ?? `core__${task}__d${++this.#contracts}`}.pending.md`);
    const isReport = keys.task_type === 'research' || keys.task_type === 'review';
    const defaults = isReport ? {} : { scope: ['src/**'], verify: [SUM_CHECK] };

    this.write(file, `---\n${stringify({ ...defaults, ...keys })}---\n${body}`);
    return file;
  }

  path(file) {
    return path.resolve(this.repo, file);
  }

  write(file, content) {
    fs.mkdirSync(path.dirname(this.path(file)), { recursive: true });
    fs.writeFileSync(this.path(file), content);
  }

  read(file) {
    return fs.readFileSync(this.path(file), 'utf8');
  }

  has(file) {
    return fs.lstatSync(this.path(file), { throwIfNoEntry: false }) !== undefined;
  }

  git(...args) {
    return execFileSync('git', args, { cwd: this.repo, env: this.env, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
  }

  commit() {
    this.git('add', '--all');
    this.git('commit', '--quiet', '--allow-empty', '--message=test');
  }

  /** Lets a worker that called `waitFor(name)` go on. */
  signal(name) {
    fs.writeFileSync(path.join(this.signals, name), '');
  }

  /** Waits until a worker calls `signal(name, value)`, and returns the value. */
  async signalled(name) {
    const file = path.join(this.signals, name);
    await until(() => fs.existsSync(file));
    return fs.readFileSync(file, 'utf8');
  }

  /** Starts the built command. Its standard input is a pipe that stays open, as an agent's shell leaves it. */
  start(args, { env, cwd = this.repo, through = [], detached = false } = {}) {
    const [program, ...words] = [...through, process.execPath, BIN, ...args];
    const child = spawn(program, words, { cwd, detached, env: { ...this.env, ...env } });
    const output = { stdout: '', stderr: '' };
    for (const stream of ['stdout', 'stderr']) {
      child[stream].setEncoding('utf8').on('data', (text) => {
        output[stream] += text;
      });
    }

    const ended = new Promise((resolve) => child.on('close', (code) => resolve({ code, ...output })));
    return { child, output, ended };
  }

  /**
   * Fails the test at its end, unless it has read one of these `keys` of a command's `failure`. Without this, a step
   * that only sets a test up could be refused, and the test could still pass because nothing happened.
   */
  mustBeRead(failure, keys, command) {
    this.#ignoredFailures.set(failure, `${command}: ${JSON.stringify(failure)}`);
    return new Proxy(failure, {
      get: (target, key) => {
        if (keys.includes(key)) this.#ignoredFailures.delete(failure);
        return target[key];
      },
    });
  }

  ignoredFailures() {
    return [...this.#ignoredFailures.values()];
  }

  async cli(args, options) {
    const ending = await this.start(args, options).ended;
    expect(ending.stderr).not.toMatch(/^\s+at .+:\d+:\d+/m);
    return ending.code === 0 ? ending : this.mustBeRead(ending, ['code', 'stdout', 'stderr'], args.join(' '));
  }

  /** The command's JSON output, with its own exit code as `exit`. */
  async json(args, options) {
    const { code, stdout, stderr } = await this.cli([...args, '--json'], options);
    expect(stdout, stderr).not.toBe('');
    const output = JSON.parse(stdout);
    const ending = { ...output, exit: code };
    const isRefusal = Object.keys(output).join() === 'error';
    return isRefusal ? this.mustBeRead(ending, ['exit', 'error'], args.join(' ')) : ending;
  }

  /** Runs a contract, or one made from these keys, to its end. */
  run(contract = {}, args = [], options = {}) {
    return this.json(
      ['dispatch', typeof contract === 'string' ? contract : this.contract(contract), '--wait', ...args],
      options,
    );
  }

  /** Starts a run, which must not be refused, and returns its id. */
  async dispatch(contract = {}, args = []) {
    const { runId, error } = await this.json([
      'dispatch',
      typeof contract === 'string' ? contract : this.contract(contract),
      ...args,
    ]);
    expect({ runId, error }).toEqual({ runId: expect.any(String) });
    return runId;
  }

  async dispose() {
    const locks = path.join(this.home, 'locks');
    const live = fs.existsSync(locks) ? fs.readdirSync(locks).filter((name) => name.endsWith('.runner')) : [];
    await Promise.all(live.map((name) => this.start(['cancel', name.split('.')[0]], { cwd: this.root }).ended));
    // A killed runner's guardian may still be writing. `rmSync` would retry without listing the folder again.
    await fs.promises.rm(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}

function locateTool(name) {
  return process.env.PATH.split(path.delimiter)
    .map((folder) => path.join(folder, name))
    .find((file) => fs.existsSync(file));
}

export const codesOf = (notices) => notices.map(({ code }) => code);
