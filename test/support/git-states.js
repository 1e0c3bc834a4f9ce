/** Commits a file on the current branch. */
export function commitFile(box, file, content, message = `Write ${file}`) {
  box.write(file, content);
  box.git('add', file);
  box.git('commit', '--quiet', '--message', message, file);
}

/** For a command that stops at a conflict, and so fails. */
export function stopAtConflict(box, ...args) {
  try {
    box.git(...args);
  } catch {
    return;
  }
  throw new Error(`git ${args.join(' ')} met no conflict`);
}

/** Gives the current branch and a new one, `side`, conflicting commits to clash.txt. `side` then adds side.txt. */
export function diverge(box) {
  commitFile(box, 'clash.txt', 'first\n');
  box.git('switch', '--quiet', '--create', 'side');
  commitFile(box, 'clash.txt', 'theirs\n');
  commitFile(box, 'side.txt', 'side\n');
  box.git('switch', '--quiet', '-');
  commitFile(box, 'clash.txt', 'ours\n');
}

/** After `diverge`: how each operation is left under way, and the git command that ends it. */
export const OPERATIONS = {
  'a merge': [(box) => box.git('merge', '--no-commit', '-Xours', 'side'), 'merge --abort'],
  'a squash merge': [(box) => box.git('merge', '--squash', '-Xours', 'side'), 'reset --merge'],
  'a rebase': [(box) => stopAtConflict(box, 'rebase', '--merge', 'side'), 'rebase --abort'],
  'a rebase that applies patches': [(box) => stopAtConflict(box, 'rebase', '--apply', 'side'), 'rebase --abort'],
  'git am': [(box) => stopAtConflict(box, 'am', box.git('format-patch', '-1', 'side~', '-o', box.root)), 'am --abort'],
  'a cherry-pick': [
    (box) => {
      stopAtConflict(box, 'cherry-pick', 'side~');
      box.git('add', 'clash.txt');
    },
    'cherry-pick --abort',
  ],
  'a series of cherry-picks': [
    (box) => {
      stopAtConflict(box, 'cherry-pick', 'side~', 'side');
      box.git('commit', '--quiet', '--all', '--no-edit');
    },
    'cherry-pick --abort',
  ],
  'a revert': [(box) => box.git('revert', '--no-commit', 'HEAD'), 'revert --abort'],
  'a bisect': [(box) => box.git('bisect', 'start'), 'bisect reset'],
  'a conflict from the stash': [
    (box) => {
      box.write('clash.txt', 'stashed\n');
      box.git('stash', '--quiet');
      commitFile(box, 'clash.txt', 'newer\n');
      stopAtConflict(box, 'stash', 'pop');
    },
    'reset --merge',
  ],
};

/** Whether the file is in the branch's tree, or in that of any commit in its history. */
export const everHad = (box, branch, file) => box.git('log', '--full-history', '--oneline', branch, '--', file) !== '';
