import fs from 'node:fs';
import type { Ignore } from 'ignore';
import { hasErrorCode } from '../system/errors.ts';
import { namesIn, onDisk } from '../system/file-names.ts';
import { isTemporaryPath } from '../system/files.ts';
import { createRules, RULE_FILE, rootedPatterns } from './ignore-rules.ts';
import { CACHE_FILES, CACHE_FOLDERS, isLeadFile, LEAD_FOLDER } from './special-files.ts';

const QUIETLY = { throwIfNoEntry: false } as const;

export interface WalkPlan {
  workspace: string;
  /** See `Snapshot`. */
  prefix: string;
  outerRules: string[];
  /** The text to apply for the rule file at this path, whether or not one is there now. */
  ruleText(path: string, exists: boolean): string | undefined;
  isUnwatched(path: string): boolean;
  staysSkipped(folder: string): boolean;
  isRepository(folder: string): boolean;
  /** Leaves out what is too deep for the system to name. By default that is an error, since it cannot be judged. */
  skipsLongPaths?: boolean | undefined;
}

/** Only what is needed of its `fs.Stats`: holding on to those, with their four dates each, keeps the collector busy. */
export interface FoundFile extends Pick<fs.Stats, 'mode' | 'size' | 'mtimeMs' | 'ctimeMs' | 'ino'> {
  path: string;
  /** The ignore rules in force there. They are slow to apply, and only untracked files need them. */
  rules: Ignore | null;
}

export interface Walk {
  found: FoundFile[];
  ruleFiles: [string, string][];
  skippedFolders: string[];
  nestedRepositories: string[];
}

/** Lists a workspace's files and links. Synchronous, which is several times faster. Links are never followed. */
export function walk(plan: WalkPlan): Walk {
  const result: Walk = { found: [], ruleFiles: [], skippedFolders: [], nestedRepositories: [] };

  const rulesIn = (folder: string, names: string[], inherited: Ignore): Ignore => {
    const isNested = folder !== '' && names.includes('.git') && plan.isRepository(folder.slice(0, -1));
    if (isNested) result.nestedRepositories.push(folder.slice(0, -1));

    const outer = isNested ? createRules([]) : inherited;
    const text = plan.ruleText(folder + RULE_FILE, names.includes(RULE_FILE));
    if (text === undefined) return outer;

    result.ruleFiles.push([folder + RULE_FILE, text]);
    return createRules(rootedPatterns(plan.prefix + folder, text), outer);
  };

  const reach = <Value>(read: () => Value): Value | undefined => {
    try {
      return unlessGone(read);
    } catch (error) {
      if (plan.skipsLongPaths && hasErrorCode(error, 'ENAMETOOLONG')) return undefined;
      throw error;
    }
  };

  const visit = (folder: string, inherited: Ignore): void => {
    const names = reach(() => namesIn(`${plan.workspace}/${folder}`)) ?? [];
    const rules = rulesIn(folder, names, inherited);
    const isLeads = folder.endsWith(`${LEAD_FOLDER}/`);

    for (const name of names) {
      const path = folder + name;
      if (name === '.git' || plan.isUnwatched(path) || (isLeads && isLeadFile(path))) continue;

      const stats = reach(() => fs.lstatSync(onDisk(`${plan.workspace}/${path}`), QUIETLY));
      if (stats?.isDirectory()) {
        const isSkipped = CACHE_FOLDERS.has(name) || plan.staysSkipped(path) || rules.ignores(`${plan.prefix}${path}/`);
        if (isSkipped) result.skippedFolders.push(path);
        else visit(`${path}/`, rules);
      } else if (isRecordable(stats) && !CACHE_FILES.has(name) && !(name[0] === '.' && isTemporaryPath(name))) {
        result.found.push(foundFile(path, stats, rules));
      }
    }
  };

  visit('', createRules(plan.outerRules));
  return result;
}

export function foundFile(
  path: string,
  { mode, size, mtimeMs, ctimeMs, ino }: fs.Stats,
  rules: Ignore | null,
): FoundFile {
  return { path, mode, size, mtimeMs, ctimeMs, ino, rules };
}

/** Sockets, pipes and devices have no content to compare. */
export function isRecordable(stats: fs.Stats | undefined): stats is fs.Stats {
  return stats !== undefined && (stats.isFile() || stats.isSymbolicLink());
}

export function lstatIfPresent(file: string): fs.Stats | undefined {
  return unlessGone(() => fs.lstatSync(onDisk(file), QUIETLY));
}

/** The tree is live, and parts of it may belong to another user. What cannot be reached is not there. */
export function unlessGone<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (hasErrorCode(error, 'ENOENT', 'ENOTDIR', 'EACCES', 'EPERM', 'ELOOP', 'EBUSY')) return undefined;
    throw error;
  }
}
