import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { project } from '../task-lists/records.js';

const PROGRAMS = {
  openspec: 'node_modules/@fission-ai/openspec/bin/openspec.js',
  backlog: 'node_modules/backlog.md/cli.js',
  'task-master': 'task-master/node_modules/task-master-ai/dist/task-master.js',
};

/** Task Master has no variable for its telemetry, only this file. */
export const TASK_MASTER_CONFIG = { '.taskmaster/config.json': { global: { anonymousTelemetry: false } } };

const OFFLINE = {
  DO_NOT_TRACK: '1',
  OPENSPEC_TELEMETRY: '0',
  OPENSPEC_NO_UPDATE_CHECK: '1',
  TASKMASTER_SKIP_AUTO_UPDATE: '1',
};

/** Runs a tool with an empty home and an empty folder as its PATH, so that it finds no key and no agent. */
export function runTool(name, cwd, ...args) {
  const { root: home } = project({});
  return execFileSync(process.execPath, [path.join(import.meta.dirname, PROGRAMS[name]), ...args], {
    cwd,
    env: { ...OFFLINE, HOME: home, TMPDIR: home, PATH: home, NO_COLOR: '1' },
    encoding: 'utf8',
    input: '',
    timeout: 120_000,
  });
}
