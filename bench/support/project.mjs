import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

export const BENCH = path.join(import.meta.dirname, '..');
export const AGENTCTL = [process.execPath, path.join(BENCH, '..', 'bin', 'agentctl.js')];
export const BARE_NODE = [process.execPath, '-e', '0'];

/** All that is on PATH besides the stand-in, so that no tool can find a real agent. */
const TOOLS = ['bash', 'cat', 'env', 'git', 'sh', 'sha256sum', 'which', 'xargs'];
const FILES_PER_FOLDER = 100;

/** A repository, a home and an empty environment of their own, for as long as `work` lasts. */
export async function withProject(options, work) {
  const project = new Project(options);
  try {
    return await work(project);
  } finally {
    fs.rmSync(project.root, { recursive: true, force: true, maxRetries: 5 });
  }
}

class Project {
  #contracts = 0;

  constructor({ files = 0, bytesPerFile = 6000, config = {} }) {
    this.root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'agentctl-bench-')));
    [this.repo, this.home] = [this.path('repo'), this.path('state')];
    this.env = {
      PATH: this.path('bin'),
      HOME: this.path('user'),
      AGENTCTL_HOME: this.home,
      DO_NOT_TRACK: '1',
      GIT_CONFIG_NOSYSTEM: '1',
    };

    const standIn = fs.readFileSync(path.join(BENCH, 'stand-in.cjs'));
    this.write('bin/claude', `#!${process.execPath}\n${standIn}`, 0o755);
    fs.symlinkSync(process.execPath, this.path('bin/node'));
    for (const tool of TOOLS) fs.symlinkSync(onPath(tool), this.path(`bin/${tool}`));

    this.write(
      'user/.gitconfig',
      '[user]\nname = Bench\nemail = bench@example.com\n[gc]\nauto = 0\n[core]\ncompression = 0\n',
    );
    this.write('repo/agentctl.config.json', JSON.stringify({ defaultWorker: 'claude', ...config }));
    this.write('repo/.gitignore', 'node_modules/\n');
    this.write('repo/node_modules/left-pad/index.js', '');
    this.write('repo/src/answer.txt', '');
    for (let index = 0; index < files; index++) {
      const folder = Math.floor(index / FILES_PER_FOLDER);
      this.write(
        `repo/lib/part${folder % 25}/module${folder}/file${index}.txt`,
        randomBytes(bytesPerFile / 2).toString('hex'),
      );
    }

    this.git('init', '--quiet', '--initial-branch=main');
    this.git('add', '--all');
    this.git('commit', '--quiet', '--message=Start');
  }

  path(file) {
    return path.join(this.root, file);
  }

  write(file, content, mode) {
    fs.mkdirSync(path.dirname(this.path(file)), { recursive: true });
    fs.writeFileSync(this.path(file), content, { mode });
    return this.path(file);
  }

  git(...args) {
    execFileSync('git', args, { cwd: this.repo, env: this.env });
  }

  /** A trivial contract for a task of its own. */
  contract(keys = 'scope: [src]\nverify: test -s src/answer.txt') {
    const number = ++this.#contracts;
    return this.write(`contracts/bench__task${number}__d1.pending.md`, `---\n${keys}\n---\n# Write the answer\n`);
  }

  /** Runs a whole process, which must end with `exitCode`, and returns how long it took and what it printed. */
  run([program, ...args], { env, input, exitCode = 0 } = {}) {
    const options = { cwd: this.repo, env: { ...this.env, ...env }, input, maxBuffer: 2 ** 28, encoding: 'utf8' };
    const startedAt = performance.now();
    const { status, stdout, stderr } = spawnSync(program, args, options);
    const ms = performance.now() - startedAt;

    if (status !== exitCode)
      throw new Error(`${[program, ...args].join(' ')} exited with ${status}:\n${stdout}${stderr}`);
    return { ms, stdout };
  }

  start([program, ...args], { env } = {}) {
    return spawn(program, args, { cwd: this.repo, env: { ...this.env, ...env }, stdio: 'ignore' });
  }

  agentctl(...args) {
    return JSON.parse(this.run([...AGENTCTL, ...args, '--json']).stdout);
  }

  dispatchCommand() {
    return [...AGENTCTL, 'dispatch', this.contract(), '--wait'];
  }

  /** Starts a run whose worker is silent until `release` is called. */
  quietRun() {
    const gate = this.path(`gate-${this.#contracts}`);
    const { stdout } = this.run([...AGENTCTL, 'dispatch', this.contract()], { env: { STAND_IN_WAITS_FOR: gate } });
    return { runId: stdout.trim(), release: () => fs.writeFileSync(gate, '') };
  }
}

function onPath(name) {
  const file = process.env.PATH.split(path.delimiter)
    .map((folder) => path.join(folder, name))
    .find((candidate) => fs.existsSync(candidate));
  if (file === undefined) throw new Error(`The benchmark needs ${name} on PATH.`);
  return file;
}
