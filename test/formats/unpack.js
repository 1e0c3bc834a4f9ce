// Nothing here imports from src/: it knows only the released formats.
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { sandbox } from '../support/sandbox.js';
import { relocate } from './relocate.js';

const MADE_IN = '/srv/example';

/** A sandbox that holds what a release left on disk, as if it had been made there. Commands run in `project`. */
export function unpack(version, project = 'project') {
  const box = sandbox({ files: {}, git: false });
  const archive = fileURLToPath(new URL(`./${version}/state.tar.gz`, import.meta.url));
  execFileSync('tar', ['-xzpf', archive, '--no-same-owner', '-C', box.root]);
  relocate(MADE_IN, box.root);

  box.repo = path.join(box.root, project);
  box.named = (task, dispatch = 'd1') => `contracts/core__${task}__${dispatch}.pending.md`;
  return box;
}
