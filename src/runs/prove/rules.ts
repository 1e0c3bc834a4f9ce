import fs from 'node:fs';
import path from 'node:path';
import { checksIn, discoverNearest } from '../../checks/discover.ts';
import { CONFIG_FILE, type Config } from '../../config/config.ts';
import { loadConfig } from '../../config/load.ts';
import type { Check } from '../../contract/contract.ts';
import { InvalidFileError } from '../../contract/problems.ts';
import type { GitEntries } from '../../git/entries.ts';
import { git } from '../../git/git.ts';
import { type Branch, checkOutOldCode } from '../../proof/index.ts';
import { unlessAgentctlError, usageError, type Warning, warningsFrom } from '../../system/errors.ts';
import { nearestFirst } from '../../system/file-names.ts';
import { displayPath } from '../../system/paths.ts';
import { listSome } from '../../system/text.ts';
import type { LocatedBranch } from '../branch.ts';

/* A branch must not choose the rules by which it is judged, so its configuration and checks are those of the merge base. */

export interface Comparison extends LocatedBranch {
  baseFiles: GitEntries;
}

export interface BaseConfig {
  /** Its paths start at the root of the working tree. */
  config: Config;
  /** The folder of its file. */
  folder: string;
  warnings: Warning[];
}

/** Reads the nearest configuration that the merge base has. `scratch` is an empty folder. */
export async function loadBaseConfig(comparison: Comparison, scratch: string): Promise<BaseConfig> {
  const { tree, baseFiles, base, mergeBase } = comparison;
  const folder = nearestFirst(comparison.folder).find((one) => baseFiles.has(path.posix.join(one, CONFIG_FILE)));
  const file = path.posix.join(folder ?? '.', CONFIG_FILE);
  const copy = path.join(scratch, CONFIG_FILE);
  if (folder !== undefined)
    fs.writeFileSync(copy, await git(['cat-file', 'blob', `${mergeBase}:${file}`], { cwd: tree }));

  const named = (message: string) => message.replaceAll(displayPath(copy), `${base}:${file}`);
  try {
    const { config, warnings } = loadConfig([scratch]);
    const fromRoot = (entries: string[]) => entries.map((entry) => path.posix.join(folder ?? '.', entry));
    return {
      config: { ...config, ignore: fromRoot(config.ignore), testPatterns: fromRoot(config.testPatterns) },
      folder: folder ?? '.',
      warnings: warnings.map(({ code, message }) => ({ code, message: named(message) })),
    };
  } catch (error) {
    if (!(error instanceof InvalidFileError && error.problems.some((problem) => problem.file === copy))) throw error;
    const hint = `The configuration comes from the merge base. Correct it on ${base}, and merge that into this branch.`;
    throw usageError(error.code, named(error.message), hint);
  }
}

/** The checks of the merge base, or those of the branch if it has none. */
export async function chooseChecks(comparison: Comparison, { config, folder }: BaseConfig, branch: Branch) {
  const { tree, base } = comparison;
  let checks = checksIn(folder, config.verify);
  if (checks.length === 0) {
    await checkOutOldCode(branch);
    checks = discoverNearest(branch.clean.root, comparison.folder).checks;
  }

  const ofBranch = () => {
    const folders = nearestFirst(comparison.folder);
    const nearest = folders.find((one) => fs.existsSync(path.join(tree, one, CONFIG_FILE))) ?? '.';
    const configured = checksIn(nearest, loadConfig([path.join(tree, nearest)]).config.verify);
    return configured.length > 0 ? configured : discoverNearest(tree, comparison.folder).checks;
  };
  if (checks.length > 0) {
    const own = commandsOf(unlessAgentctlError(ofBranch) ?? []);
    const message = `The checks are those of ${base}. The branch would have ${own || 'none'}. Choose others with --verify.`;
    return { checks, warnings: warningsFrom({ CHECKS_FROM_BASE: own !== commandsOf(checks) && message }) };
  }

  checks = ofBranch();
  if (checks.length === 0) {
    const hint = `Name them, as in --verify "npm test", or list them under "verify" in ${CONFIG_FILE}.`;
    throw usageError('NO_CHECKS', `No checks were found, in ${base} or in this branch.`, hint);
  }
  const message = `${base} has no checks, so the branch is judged by those that it brings: ${commandsOf(checks)}.`;
  return { checks, warnings: [{ code: 'CHECKS_FROM_BRANCH', message }] };
}

const commandsOf = (checks: Check[]) => listSome(checks.map(({ command }) => `\`${command}\``));
