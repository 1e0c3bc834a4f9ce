import fs from 'node:fs';
import path from 'node:path';
import { orUndefined } from '../system/errors.ts';
import { removeTree } from '../system/files.ts';
import { isFile, isFolder, isWithin, realPath } from '../system/paths.ts';
import { gitRecords } from './git.ts';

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

  for (const name of isFolder(users) ? fs.readdirSync(users) : []) {
    const hook = path.join(users, name);
    if (name.endsWith('.sample') || !isFile(hook) || !isExecutable(hook)) continue;
    fs.writeFileSync(path.join(own, name), `#!/bin/sh\nexec '${hook.replaceAll("'", "'\\''")}' "$@"\n`, {
      mode: 0o755,
    });
  }
  return hasHooksPath ? own : undefined;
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
