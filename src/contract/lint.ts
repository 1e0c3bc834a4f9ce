import fs from 'node:fs';
import path from 'node:path';
import { type Notice, noticesFrom } from '../system/errors.ts';
import type { Contract } from './contract.ts';
import { hasWildcard } from './glob.ts';
import { outlineOf } from './markdown.ts';
import { powerShellAdvice } from './powershell-advice.ts';
import { quoted } from './problems.ts';
import { pathMatcher } from './scope.ts';

/** Gives each path the letter case that it has on disk, where that is beyond doubt. */
export function fitToWorkspace(contract: Contract, workspace: string): Contract {
  const listings = new Map<string, string[]>();
  const namesIn = (folder: string) => {
    const names = listings.get(folder) ?? entriesOf(folder).map((entry) => entry.name);
    listings.set(folder, names);
    return names;
  };
  const fit = (entry: string) => spellAsOnDisk(entry.split('/'), workspace, namesIn).join('/');

  return {
    ...contract,
    scope: contract.scope.map(fit),
    outOfScope: contract.outOfScope.map(fit),
    checks: contract.checks.map((check) => ({ ...check, cwd: fit(check.cwd) })),
  };
}

/** What `validate` has to say beyond the contract's own warnings. */
export async function lintContract(contract: Contract, workspace: string): Promise<Notice[]> {
  const notices = fitToWorkspace(contract, workspace)
    .scope.filter((entry) => !matchesSomething(entry, workspace))
    .map((entry) => ({
      code: 'SCOPE_MATCHES_NOTHING',
      message: `The scope entry ${quoted(entry)} matches nothing in the workspace. Unless the task creates it, check its spelling.`,
    }));

  if (!outlineOf(contract.body).sections.get('contextBoundaries')?.length) {
    notices.push({
      code: 'NO_CONTEXT_BOUNDARIES',
      message:
        'The contract sets no context boundaries. Say what to read, and what not, under "## Context Boundaries".',
    });
  }
  return [...notices, ...checkAdvice(contract), ...powerShellAdvice(contract)];
}

function checkAdvice({ checks }: Contract): Notice[] {
  const piped = checks.find(
    ({ command }) => /[^|]\|\s*(?:tail|head|tee|cat)\b/.test(command) && !command.includes('pipefail'),
  );

  return noticesFrom({
    CHECK_HIDES_FAILURE:
      piped &&
      `The check ${quoted(piped.command)} passes or fails by the last command of its pipe. Drop the pipe: agentctl keeps the output.`,
  });
}

function spellAsOnDisk(names: string[], folder: string, namesIn: (folder: string) => string[]): string[] {
  const [name, ...rest] = names;
  if (name === undefined || hasWildcard(name)) return names;

  const fold = (text: string) => text.normalize('NFC').toLowerCase();
  const spellings = namesIn(folder).filter((other) => fold(other) === fold(name));
  const onDisk = spellings.length === 1 ? spellings[0] : spellings.find((other) => other === name);
  return onDisk === undefined ? names : [onDisk, ...spellAsOnDisk(rest, path.join(folder, onDisk), namesIn)];
}

/** Walks only below the entry's literal start, and stops at the first match. */
function matchesSomething(entry: string, workspace: string): boolean {
  if (fs.existsSync(path.join(workspace, entry))) return true;

  const names = entry.split('/');
  const firstGlob = names.findIndex((name) => /[*?{]/.test(name));
  if (firstGlob === -1) return false;

  const matches = pathMatcher([entry]);
  const folders = [names.slice(0, firstGlob).join('/')];
  for (const folder of folders) {
    for (const child of entriesOf(path.join(workspace, folder))) {
      if (child.name === '.git' || child.name === 'node_modules') continue;

      const childPath = path.posix.join(folder, child.name);
      if (matches(childPath)) return true;
      if (child.isDirectory()) folders.push(childPath);
    }
  }
  return false;
}

function entriesOf(folder: string): fs.Dirent[] {
  try {
    return fs.readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
