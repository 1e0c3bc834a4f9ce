import fs from 'node:fs';
import path from 'node:path';
import { Diagnostics, InvalidFileError } from '../contract/problems.ts';
import { readSettings } from '../contract/settings.ts';
import { decodeText } from '../system/decode.ts';
import type { Notice } from '../system/errors.ts';
import { userConfigFolder } from '../system/home.ts';
import { NO_WORKER } from '../workers/worker.ts';
import { defaultConfig } from './defaults.ts';
import { CONFIG_FILE } from './file.ts';
import { fitConfig } from './fit.ts';
import { readJson } from './json.ts';
import { unstorable } from './notify.ts';
import { CONFIG_KEYS, type Config, type ConfigFile, configSchema } from './schema.ts';

export interface LoadedConfig {
  config: Config;
  /** The project's file. Null when there is none, even if the user's was read. */
  file: string | null;
  warnings: Notice[];
}

const MOST_CONFIG_BYTES = 1024 * 1024;

/** The file in the first of `folders` that has one, over the user's, over the defaults. */
export function loadConfig(folders: string[]): LoadedConfig {
  const file = findFile(folders);
  const files = new Set([findFile([userConfigFolder()]), file].filter((found) => found !== null));

  const reports = Array.from(files, (found) => new Diagnostics(found));
  const layers = reports.map(readLayer);

  const problems = reports.flatMap((report) => report.problems);
  if (problems.length > 0) throw new InvalidFileError('CONFIG_INVALID', problems);

  const warnings = reports.flatMap((report) => report.warnings);
  return fitConfig({ config: layers.reduce(overlay, defaultConfig()), file, warnings }, folders[0]);
}

function findFile(folders: string[]): string | null {
  return folders.map((folder) => path.resolve(folder, CONFIG_FILE)).find((file) => fs.existsSync(file)) ?? null;
}

function readLayer(diagnostics: Diagnostics): ConfigFile {
  const { file } = diagnostics;
  const stats = fs.statSync(file);

  if (!stats.isFile() || stats.size > MOST_CONFIG_BYTES) {
    const message = stats.isFile() ? 'The configuration is over 1 MiB.' : 'The configuration is not a regular file.';
    diagnostics.problem(1, message, 'Move it away, and write a new one with `agentctl init`.');
    return {};
  }

  const entries = readJson(decodeText(fs.readFileSync(file), file), diagnostics);
  const { values, lineOf } = readSettings(entries, CONFIG_KEYS, configSchema, diagnostics);

  if (values.workers?.[NO_WORKER] !== undefined) {
    const message = `The worker "${NO_WORKER}" starts nothing, and has no settings.`;
    diagnostics.problem(lineOf('workers', NO_WORKER), message, 'Give this worker another name.');
  }
  return values;
}

function overlay(
  base: Config,
  { $schema: _, workers = {}, guards, phases, pipeline, ...settings }: ConfigFile,
): Config {
  const merged = Object.entries(workers).map(([name, worker]) => [name, { ...base.workers[name], ...worker }]);
  return {
    ...base,
    ...settings,
    workers: { ...base.workers, ...Object.fromEntries(merged) },
    notify: unstorable(settings.notify ?? base.notify),
    guards: { ...base.guards, ...guards },
    pipeline: { ...base.pipeline, ...pipeline },
    phases: { ...base.phases, ...phases },
  };
}
