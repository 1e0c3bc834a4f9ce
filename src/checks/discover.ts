import fs from 'node:fs';
import path from 'node:path';
import { flawOfEscapedCommand } from '../contract/command-flaws.ts';
import type { Check } from '../contract/contract.ts';
import { InvalidFileError } from '../contract/problems.ts';
import { nearestFirst } from '../system/file-names.ts';
import { isJsonObject } from '../system/files.ts';
import { lineOfKey } from '../system/json/source.ts';
import { isFile, isFolder } from '../system/paths.ts';
import { readUserJson } from '../system/user-json.ts';
import { BUILD_SYSTEMS, type BuildCommands } from './build-systems.ts';

export interface ProjectChecks {
  /** The file that they come from, or `none`. */
  source: string;
  checks: Check[];
}

const HARNESS_FILE = '.harness/config.json';

/** The commands that validate a whole project. Of several build systems, the first that has tests is taken. */
export function discoverChecks(root: string, platform = process.platform): ProjectChecks {
  const configured = checksOf(harnessCommands(root));
  if (configured.length > 0) return { source: HARNESS_FILE, checks: configured };

  let withoutTests: ProjectChecks | undefined;
  for (const { files, commands } of BUILD_SYSTEMS) {
    const source = files.find((file) => isFile(path.join(root, file)));
    if (source === undefined) continue;

    const found = commands({ root, file: path.join(root, source), isWindows: platform === 'win32' });
    if (found.test !== undefined) return { source, checks: checksOf(found) };
    if (found.build !== undefined) withoutTests ??= { source, checks: checksOf(found) };
  }
  return withoutTests ?? { source: 'none', checks: [] };
}

/** The checks of the nearest folder that has any, from `folder` up to `root`. `folder` is a path from `root`. */
export function discoverNearest(root: string, folder: string): ProjectChecks {
  for (const cwd of nearestFirst(folder).filter((one) => isFolder(path.join(root, one)))) {
    const { source, checks } = discoverChecks(path.join(root, cwd));
    if (checks.length > 0)
      return { source: path.posix.join(cwd, source), checks: checks.map((check) => ({ ...check, cwd })) };
  }
  return { source: 'none', checks: [] };
}

export function checksIn(cwd: string, commands: string[]): Check[] {
  return commands.map((command) => ({ ...checkAtRoot(command), cwd }));
}

export function checkAtRoot(command: string): Check {
  return { command, cwd: '.', timeoutSeconds: null, junit: [] };
}

/** Other tools keep settings at this path too, so a file of another shape gives no commands and no error. */
function harnessCommands(root: string): BuildCommands {
  const file = path.join(root, HARNESS_FILE);
  const { value: settings, style } = (fs.existsSync(file) ? readUserJson(file) : undefined) ?? {};
  if (!isJsonObject(settings)) return {};

  const commands = { build: commandIn(settings.build), test: commandIn(settings.test) };
  const problems = Object.entries(commands).flatMap(([key, command = '']) => {
    const flaw = flawOfEscapedCommand(command);
    if (flaw === null) return [];
    return { file, line: lineOfKey(style?.source, key), message: `${key}: ${flaw.message}.`, fix: flaw.fix };
  });
  if (problems.length > 0) throw new InvalidFileError('CONFIG_INVALID', problems);
  return commands;
}

function commandIn(setting: unknown): string | undefined {
  const command = isJsonObject(setting) ? setting.command : setting;
  return typeof command === 'string' ? command.trim() || undefined : undefined;
}

function checksOf({ build, test }: BuildCommands): Check[] {
  return [...new Set([build, test])].filter((command) => command !== undefined).map(checkAtRoot);
}
