import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

const DRAFTS = 6;

/** A repository with a user's work in every state, which remembers what that user must still have at the end. */
export class Project {
  onDisk = {};
  staged = {};
  commits = [];
  #drafts = Array.from({ length: DRAFTS }, (_, number) => `mine/draft-${number}.txt`);

  constructor(box, name, files = {}) {
    Object.assign(this, { box, name, root: path.join(box.root, 'projects', name) });

    for (const [file, content] of Object.entries(files)) this.write(file, content);
    for (const file of ['mine/dirty.txt', 'mine/staged.txt', ...this.#drafts]) this.edit(file, 'committed');
    this.edit('.gitignore', '*.local');
    this.git('init', '--quiet', '--initial-branch=main');
    this.git('add', '--all');
    this.#commit();

    this.edit('mine/staged.txt', 'staged, and then edited again');
    this.git('add', 'mine/staged.txt');
    this.staged['mine/staged.txt'] = this.onDisk['mine/staged.txt'];
    for (const file of ['mine/dirty.txt', 'mine/staged.txt', 'mine/untracked.txt', 'mine/key.local', ...this.#drafts]) {
      this.edit(file, 'not committed');
    }
    this.commitDraft();
  }

  /** Changes no file, so a live run has nothing to hold against its worker. */
  commitDraft() {
    const draft = this.#drafts.pop();
    if (draft === undefined) return;

    try {
      this.#commit('--only', draft);
    } catch (error) {
      // A git command of a killed flow may still be finishing. One that left its lock for good fails the audit.
      if (!String(error.stderr).includes('.lock')) throw error;
    }
  }

  /** An edit of the user's, which must survive. */
  edit(file, text) {
    this.onDisk[file] = `${text}\n# ${this.name}/${file}\n`;
    this.write(file, this.onDisk[file]);
  }

  write(file, content) {
    this.box.write(path.join(this.root, file), content);
  }

  read(file) {
    const place = path.join(this.root, file);
    return fs.existsSync(place) ? fs.readFileSync(place, 'utf8') : undefined;
  }

  git(...args) {
    return execFileSync('git', args, { cwd: this.root, env: this.box.env, encoding: 'utf8', stdio: 'pipe' });
  }

  /** Undefined where git fails. */
  ask(...args) {
    try {
      return this.git(...args);
    } catch {
      return undefined;
    }
  }

  #commit(...args) {
    this.git('commit', '--quiet', '--message=My own work', ...args);
    this.commits.push(this.git('rev-parse', 'HEAD').trim());
  }
}
