/* Corrects the spelling of typed paths, such as curly quotes or letter case, by what exists in the workspace. */
import fs from 'node:fs';
import path from 'node:path';
import { entriesOf } from '../shell/expand-paths.ts';
import type { Notice } from '../system/errors.ts';
import type { Contract } from './contract.ts';
import { hasWildcard, literalStart } from './glob.ts';
import { likelyPathsOf } from './path-readings.ts';
import { codePointOf, quoted } from './problems.ts';
import { pathMatcher } from './scope.ts';

/** Respells the path lists of one file, and keeps a warning for each entry that is not read as it was typed. */
export class PathFitter {
  readonly warnings: Notice[] = [];
  readonly #workspace: string;

  constructor(workspace: string) {
    this.#workspace = workspace;
  }

  /** `key` names the list in a warning. */
  fit(key: string, entries: readonly string[], { protects = false, exact = [] as readonly string[] } = {}): string[] {
    const exists = (entry: string) => matchesSomething(entry, this.#workspace);
    const [listed, asWritten] = [new Set(entries), new Set(exact)];

    const respelled = entries.flatMap((entry) => {
      const readings = asWritten.has(entry) ? [entry] : likelyPathsOf(entry, exists, protects);
      // Whoever lists both spellings means both, as in a task that renames one to the other.
      if (readings.every((reading) => listed.has(reading))) return [entry];

      this.warnings.push({
        code: 'PATH_RESPELLED',
        message: `In ${key}, ${spelledOut(entry)} matches nothing as it is typed, and is read as ${readings.map(spelledOut).join(' and ')}. Write each path as an entry of its own, in plain characters.`,
      });
      return readings;
    });
    return [...new Set(respelled)];
  }
}

/** Gives each path of a contract the spelling and the letter case that it has on disk, where that is beyond doubt. */
export function fitToWorkspace(contract: Contract, workspace: string): Contract {
  const listings = new Map<string, string[]>();
  const namesIn = (folder: string) => {
    const names = listings.get(folder) ?? entriesOf(folder).map((entry) => entry.name);
    listings.set(folder, names);
    return names;
  };
  const spell = (entry: string) => spellAsOnDisk(entry.split('/'), workspace, namesIn).join('/');

  const paths = new PathFitter(workspace);
  const exact = contract.exactPaths ?? [];
  const scope = paths.fit('scope', contract.scope, { exact }).map(spell);
  const outOfScope = paths.fit('out_of_scope', contract.outOfScope, { exact, protects: true }).map(spell);
  const checks = contract.checks.map((check) => ({
    ...check,
    cwd: spell(paths.fit('cwd', [check.cwd])[0] ?? check.cwd),
    junit: paths.fit('junit', check.junit),
  }));
  return { ...contract, scope, outOfScope, checks, warnings: [...contract.warnings, ...paths.warnings] };
}

/** A scope that was given outside a contract, such as by a flag, ready to be written into one. */
export function fitScope(scope: readonly string[], workspace: string): string[] {
  return new PathFitter(workspace).fit('scope', scope);
}

/** In quotes, with each invisible character shown as its code point. */
export function spelledOut(entry: string): string {
  return quoted(entry.replace(/\p{Cf}|[^\S ]/gu, (character) => `<${codePointOf(character)}>`));
}

/** Walks only below the entry's literal start, and stops at the first match. */
export function matchesSomething(entry: string, workspace: string): boolean {
  if (fs.existsSync(path.join(workspace, entry))) return true;

  const names = entry.split('/');
  const start = literalStart(names);
  if (start.length === names.length) return false;

  const matches = pathMatcher([entry]);
  const folders = [start.join('/')];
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

function spellAsOnDisk(names: string[], folder: string, namesIn: (folder: string) => string[]): string[] {
  const [name, ...rest] = names;
  if (name === undefined || hasWildcard(name)) return names;

  const fold = (text: string) => text.normalize('NFC').toLowerCase();
  const spellings = namesIn(folder).filter((other) => fold(other) === fold(name));
  const onDisk = spellings.length === 1 ? spellings[0] : spellings.find((other) => other === name);
  return onDisk === undefined ? names : [onDisk, ...spellAsOnDisk(rest, path.join(folder, onDisk), namesIn)];
}
