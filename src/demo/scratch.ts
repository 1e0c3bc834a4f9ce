import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { git } from '../git/git.ts';
import { machineError, messageOf } from '../system/errors.ts';
import { packagePath } from '../system/package.ts';
import { findProgram } from '../system/processes/launch.ts';

/** A temporary folder that holds everything the demo writes. */
export interface Scratch {
  root: string;
  project: string;
  home: string;
  /** Merged into this process's environment. Every variable that the demo does not need is set to undefined. */
  env: NodeJS.ProcessEnv;
}

/** What programs need in order to start at all, on any platform. */
const INHERITED = /^(LANG|LC_\w+|TZ|(DY)?LD_LIBRARY_PATH|GIT_EXEC_PATH|DEVELOPER_DIR|SYSTEMROOT|COMSPEC|PATHEXT)$/i;

export function createScratch(): Scratch {
  const root = temporaryFolder();
  const home = path.join(root, 'home');
  const unneeded = Object.keys(process.env).filter((name) => !INHERITED.test(name));
  const setTo = (value: string | undefined, names: string[]) => Object.fromEntries(names.map((name) => [name, value]));

  const env = {
    ...setTo(undefined, unneeded),
    ...setTo(root, ['HOME', 'USERPROFILE', 'TMPDIR', 'TEMP', 'TMP']),
    ...setTo('agentctl demo', ['GIT_AUTHOR_NAME', 'GIT_COMMITTER_NAME']),
    ...setTo('demo@example.com', ['GIT_AUTHOR_EMAIL', 'GIT_COMMITTER_EMAIL']),
    GIT_CONFIG_NOSYSTEM: '1',
    AGENTCTL_HOME: home,
    PATH: pathWithThisNode(),
  };
  return { root, project: path.join(root, 'paginate'), home, env };
}

/** Copies the example, and makes it a repository with one commit. */
export async function copyExample({ project, env }: Scratch): Promise<void> {
  fs.cpSync(packagePath('examples', 'paginate'), project, { recursive: true });

  await git(['init', '--template='], { cwd: project, env });
  await git(['add', '--all'], { cwd: project, env });
  await git(['commit', '--message=Split a list into pages'], { cwd: project, env });
}

/** A version manager's `node` shim would look for its settings in the real home, so the running Node goes first on PATH. */
function pathWithThisNode(): string | undefined {
  const found = findProgram('node');
  if (found !== undefined && fs.realpathSync(found) === process.execPath) return process.env.PATH;
  return [path.dirname(process.execPath), process.env.PATH].filter(Boolean).join(path.delimiter);
}

function temporaryFolder(): string {
  try {
    return fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'agentctl-demo-')));
  } catch (error) {
    const hint = 'Set TMPDIR to a folder that you can write to.';
    throw machineError('DEMO_FAILED', `Cannot create a temporary folder for the demo: ${messageOf(error)}`, hint);
  }
}
