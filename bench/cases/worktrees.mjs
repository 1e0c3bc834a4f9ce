import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { interleaved } from '../support/measure.mjs';
import { AGENTCTL, withProject } from '../support/project.mjs';
import { ratioRow, time } from '../support/rows.mjs';

const PACKAGES = 200;
const FILES_PER_PACKAGE = 100;
const WORKER_SECONDS = 20;
const NPM = fs.realpathSync(execFileSync('which', ['npm'], { encoding: 'utf8' }).trim());

/** A worktree counts as ready when the first check starts in it. The packages are local tarballs, so npm needs no network. */
export function warm() {
  return withProject({ config: { worktree: true } }, async (project) => {
    installPackages(project);
    let worktrees = 0;

    const ready = () => {
      const result = project.agentctl('dispatch', project.contract(), '--wait');
      const [first] = fs
        .readFileSync(path.join(project.home, 'runs', result.runId, 'activity.jsonl'), 'utf8')
        .split('\n');
      project.agentctl('task', 'close', result.taskId);
      return Date.parse(JSON.parse(first).at) - Date.parse(result.startedAt);
    };
    const byHand = () => {
      const folder = project.path(`by-hand-${++worktrees}`);
      const added = project.run(['git', 'worktree', 'add', '--detach', folder]);
      return added.ms + project.run([process.execPath, NPM, 'ci', '--offline', '--no-audit', '--prefix', folder]).ms;
    };

    const cold = ready();
    const ms = await interleaved(3, { ready, byHand });
    const row = ratioRow(
      'A warm worktree with 20,000 files of packages',
      ms.ready,
      ['`git worktree add` and `npm ci`', ms.byHand],
      0.2,
    );
    return [row, { work: '… the first, cold one', figure: time(cold) }];
  });
}

export function sideBySide() {
  return withProject({ config: { worktree: true } }, async (project) => {
    const deliver = (tasks) => {
      const contracts = Array.from({ length: tasks }, () => project.contract());
      return project.run([...AGENTCTL, 'dispatch', ...contracts, '--wait'], {
        env: { STAND_IN_SECONDS: String(WORKER_SECONDS) },
      }).ms;
    };
    const one = deliver(1);
    return [
      ratioRow(`Eight tasks in worktrees, whose workers wait ${WORKER_SECONDS} s`, deliver(8), ['one', one], 1.5),
    ];
  });
}

function installPackages(project) {
  const dependencies = {};
  fs.mkdirSync(project.path('repo/tarballs'));
  for (let number = 0; number < PACKAGES; number++) {
    const name = `package-${number}`;
    project.write('package/package.json', JSON.stringify({ name, version: '1.0.0' }));
    for (let file = 1; file < FILES_PER_PACKAGE; file++)
      project.write(`package/lib/part${file % 10}/file${file}.js`, `exports.value = '${name} ${file}';\n`.repeat(100));
    execFileSync('tar', ['-czf', `repo/tarballs/${name}.tgz`, 'package'], { cwd: project.root });
    dependencies[name] = `file:tarballs/${name}.tgz`;
  }

  project.write('repo/package.json', JSON.stringify({ name: 'bench', dependencies }));
  project.run([process.execPath, NPM, 'install', '--offline', '--no-audit']);
  project.git('add', '--all');
  project.git('commit', '--quiet', '--message=Add packages');
}
