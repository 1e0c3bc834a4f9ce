import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { execa } from 'execa';
import { applyEdits } from './edits.mjs';
import { installPrograms, TOOLCHAIN_ENV } from './programs.mjs';

const TIME_LIMIT_MS = 10 * 60 * 1000;
const AN_HOUR_AGO = new Date(Date.now() - 60 * 60 * 1000);

/** A case's repository at its first commit, with a home and an environment of its own, for as long as `work` lasts. */
export async function withProject(item, work) {
  const project = new Project();
  try {
    await project.create(item);
    return await work(project);
  } finally {
    await fs.promises.rm(project.root, { recursive: true, force: true, maxRetries: 5 });
  }
}

class Project {
  root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'agentctl-verdicts-')));
  repo = this.path('repo');
  worker = [process.execPath, path.join(import.meta.dirname, 'worker.mjs'), this.path('change.json')];
  env = {
    ...TOOLCHAIN_ENV,
    PATH: this.path('bin'),
    HOME: this.path('user'),
    AGENTCTL_HOME: this.path('state'),
    GIT_CONFIG_NOSYSTEM: '1',
    CARGO_NET_OFFLINE: 'true',
  };

  async create({ needs, files, before, setup, change, run }) {
    const config = { defaultWorker: 'script', workers: { script: { kind: 'plain', command: this.worker } } };
    installPrograms(this.path('bin'), needs, this.path('scripts.log'));
    applyEdits(this.root, {
      'scripts.log': '',
      'change.json': JSON.stringify({ change, run }),
      'user/.config/agentctl/agentctl.config.json': JSON.stringify(config),
      'user/.gitconfig': '[user]\nname = Bench\nemail = bench@example.com\n',
      'user/.npmrc': 'offline=true\naudit=false\nfund=false\nupdate-notifier=false\n',
    });

    applyEdits(this.repo, files);
    applyEdits(this.repo, before);
    // Python trusts its cache of a file that was edited within the same second and kept its size.
    for (const name of fs.readdirSync(this.repo, { recursive: true }))
      fs.utimesSync(path.join(this.repo, name), AN_HOUR_AGO, AN_HOUR_AGO);

    await this.run(['git', 'init', '--quiet', '--initial-branch=main']);
    if (setup !== undefined) await this.run(['sh', '-c', setup]);
    await this.commit('Start');
  }

  path(name) {
    return path.join(this.root, name);
  }

  /** Rejects if the program fails, unless `reject` is false. */
  run([program, ...args], { reject = true } = {}) {
    const options = { cwd: this.repo, env: this.env, extendEnv: false, stdin: 'ignore', timeout: TIME_LIMIT_MS };
    return execa(program, args, { ...options, reject });
  }

  async commit(message) {
    await this.run(['git', 'add', '--all']);
    await this.run(['git', 'commit', '--quiet', '--message', message]);
  }

  /** How often `bash -c` was given this command. */
  timesRun(command) {
    const words = fs.readFileSync(this.path('scripts.log'), 'utf8').split('\0');
    return words.filter((word) => word.includes(command)).length;
  }
}
