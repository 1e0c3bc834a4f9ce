import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { FIX_AND_ANSWER, SUM_FILES, sandbox } from '../support/sandbox.js';

export const FIXED = 'export const sum = (a, b) => a + b;\n';

/** A project whose tasks run in worktrees, and whose worker mends the sum. */
export function project({ files = {}, config = {}, worker = FIX_AND_ANSWER, ...options } = {}) {
  const box = sandbox({ files: { ...SUM_FILES, ...files }, config: { worktree: true, ...config }, ...options });
  box.worker(worker);
  return box;
}

export async function deliverable(box, contract, args) {
  const result = await box.run(contract, args);
  expect(result).toMatchObject({ deliverable: true, workerError: null });
  return result;
}

export const readIn = ({ worktree }, file) => fs.readFileSync(path.join(worktree, file), 'utf8');

/** The folder that a FILES_KEPT warning names. */
export function keptFolder(warnings) {
  return /kept in (\S+)/.exec(warnings.find(({ code }) => code === 'FILES_KEPT').message)[1];
}

export const worktreesIn = (box) => fs.readdirSync(path.join(box.home, 'worktrees'));
