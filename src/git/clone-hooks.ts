import fs from 'node:fs';
import path from 'node:path';
import { orUndefined } from '../system/errors.ts';
import { removeTree } from '../system/files.ts';
import { isFile, isFolder, isWithin, realPath } from '../system/paths.ts';
import { git, gitRecords, gitText } from './git.ts';

/**
 * Hooks that are part of the project run from the clone's own copy. For any others, the clone in `root` gets scripts that
 * call the user's, so that a hook installer overwrites only those scripts. Returns the `core.hooksPath` that this needs.
 */
export async function connectHooks(root: string, source: string, hooksPath: string, hasHooksPath: boolean) {
  const own = path.join(root, '.git', 'hooks');
  removeTree(own);
  fs.mkdirSync(own);

  const users = path.resolve(source, hooksPath);
  const inClone = realPath(path.resolve(root, hooksPath));
  const isInProject =
    isWithin(source, users) && isWithin(realPath(root), inClone) && !isWithin(realPath(path.dirname(own)), inClone);
  if (hasHooksPath && isInProject && isFolder(inClone)) {
    await restoreIgnoredHooks(inClone, source, users);
    return hooksPath;
  }

  writeCallers(own, users);
  return hasHooksPath ? own : undefined;
}

/** Keeps git from running one hook in the clone in `root`, until its settings are copied again. */
export async function leaveOutHook(root: string, name: string): Promise<void> {
  const hooks = path.resolve(root, await gitText(['rev-parse', '--git-path', 'hooks'], { cwd: root }));
  if (!isFile(path.join(hooks, name))) return;

  // The project's own hooks are files of the work tree, which must stay as they are.
  const others = path.join(root, '.git', `hooks-without-${name}`);
  fs.mkdirSync(others, { recursive: true });
  writeCallers(others, hooks);
  removeTree(path.join(others, name));
  await git(['config', 'core.hooksPath', others], { cwd: root });
}

/** Fills `folder` with a script for each hook in `hooks`, which calls that hook. */
function writeCallers(folder: string, hooks: string): void {
  for (const name of isFolder(hooks) ? fs.readdirSync(hooks) : []) {
    const hook = path.join(hooks, name);
    if (name.endsWith('.sample') || !isFile(hook) || !isExecutable(hook)) continue;
    fs.writeFileSync(path.join(folder, name), `#!/bin/sh\nexec '${hook.replaceAll("'", "'\\''")}' "$@"\n`, {
      mode: 0o755,
    });
  }
}

/** No review would show an edit to these, such as husky's `.husky/_/pre-commit`. */
async function restoreIgnoredHooks(inClone: string, source: string, users: string): Promise<void> {
  const listIgnored = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--'];
  const ignored = await gitRecords([...listIgnored, path.relative(source, users) || '.'], { cwd: source });

  for (const hook of ignored.map((file) => path.join(source, file))) {
    if (path.dirname(hook) !== users || !isFile(hook)) continue;
    const copy = path.join(inClone, path.basename(hook));
    const isSame = isFile(copy) && orUndefined(() => fs.readFileSync(copy).equals(fs.readFileSync(hook)));
    if (isSame && isExecutable(copy) === isExecutable(hook)) continue;

    removeTree(copy);
    fs.copyFileSync(hook, copy);
  }
}

const isExecutable = (file: string) => process.platform === 'win32' || (fs.statSync(file).mode & 0o111) !== 0;
