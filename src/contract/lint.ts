import path from 'node:path';
import type { Notice } from '../system/errors.ts';
import type { Contract } from './contract.ts';
import { entriesOf, fitToWorkspace, matchesSomething, spelledOut } from './fit.ts';
import { hiddenFailureAdvice } from './hidden-failures.ts';
import { suggestKey } from './keys.ts';
import { outlineOf } from './markdown.ts';
import { isUnusualPath } from './path-readings.ts';
import { powerShellAdvice } from './powershell-advice.ts';

/** What `validate` has to say beyond the contract's own warnings. */
export async function lintContract(contract: Contract, workspace: string): Promise<Notice[]> {
  const { scope, outOfScope } = fitToWorkspace(contract, workspace);
  const notices = scope
    .filter((entry) => !matchesSomething(entry, workspace))
    .map((entry) => ({
      code: 'SCOPE_MATCHES_NOTHING',
      message: `The scope entry ${spelledOut(entry)} matches nothing in the workspace. Unless the task creates it, check its spelling.`,
    }));
  notices.push(...lintProtection('out_of_scope', outOfScope, workspace));

  if (!outlineOf(contract.body).sections.get('contextBoundaries')?.length) {
    notices.push({
      code: 'NO_CONTEXT_BOUNDARIES',
      message:
        'The contract sets no context boundaries. Say what to read, and what not, under "## Context Boundaries".',
    });
  }
  return [...notices, ...hiddenFailureAdvice(contract), ...powerShellAdvice(contract)];
}

/** The entries of a protecting list that match nothing, and look like a slip rather than like `dist` before a build. */
export function lintProtection(key: string, entries: readonly string[], workspace: string): Notice[] {
  return entries
    .filter((entry) => !matchesSomething(entry, workspace) && looksLikeSlip(entry, workspace))
    .map((entry) => ({
      code: 'PROTECTS_NOTHING',
      message: `The ${key} entry ${spelledOut(entry)} matches nothing in the workspace. Check its spelling, and write it from the workspace root: "*.ts" is the root only, and "**/*.ts" any depth.`,
    }));
}

function looksLikeSlip(entry: string, workspace: string): boolean {
  const isFileName = /^[^*?]*[^/*?]\.[a-z]\w*$/i.test(entry) && !path.posix.basename(entry).startsWith('.');
  if (isFileName || isUnusualPath(entry) || matchesSomething(`**/${entry}`, workspace)) return true;

  const names = entry.split('/');
  const missing = names.findIndex((_, index) => !matchesSomething(names.slice(0, index + 1).join('/'), workspace));
  const name = names[missing] ?? '';
  const parent = path.join(workspace, ...names.slice(0, missing));
  const known = entriesOf(parent).map((child) => child.name);
  if (isFile(parent) || known.some((file) => isStemOf(file, name))) return true;

  return suggestKey(name, { known }) !== undefined || /(^|\/)\.\*/.test(entry);
}

/** As `src/b` is for `src/b.txt`. `build` beside `build.gradle` and `.env` beside `.env.example` are meant. */
function isStemOf(file: string, name: string): boolean {
  return path.parse(file).name === name && !/^(\..*|build|dist|coverage)$/.test(name);
}

/** In a linked worktree, `.git` is a file. */
function isFile(target: string): boolean {
  const name = path.basename(target);
  return name !== '.git' && entriesOf(path.dirname(target)).some((entry) => entry.name === name && entry.isFile());
}
