import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { project } from './project.js';

export const CONFIG = 'agentctl.config.json';
export const TESTS = 'test/sum.test.js';

export const configured = (keys = {}) => ({
  [CONFIG]: JSON.stringify({ verify: ['pwd >> "$SIGNALS/runs"; node --test'], ...keys }),
});

/** The project with `oldFiles` on `main`, and `newFiles` committed on the branch `work`, which is checked out. */
export function branch(newFiles, oldFiles = {}) {
  const box = project('', { '.gitignore': 'node_modules/\ndist/\n*.local.js\n.env\n', ...configured(), ...oldFiles });
  box.env.TMPDIR = path.join(box.root, 'tmp');
  fs.mkdirSync(box.env.TMPDIR);

  box.git('switch', '--quiet', '--create', 'work');
  for (const [file, content] of Object.entries(newFiles)) box.write(file, content);
  box.commit();

  /** A fresh clone of a bare copy. Returns its folder. */
  box.clone = (...flags) => {
    const folder = fs.mkdtempSync(path.join(box.root, 'clone-'));
    box.git('clone', '--quiet', '--bare', '.', `${folder}.git`);
    box.git('clone', '--quiet', ...flags, pathToFileURL(`${folder}.git`).href, folder);
    return folder;
  };
  return box;
}
