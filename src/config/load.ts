import fs from 'node:fs';
import path from 'node:path';
import { Diagnostics, InvalidFileError } from '../contract/problems.ts';
import { readSettings } from '../contract/settings.ts';
import { decodeText } from '../system/decode.ts';
import type { Notice } from '../system/errors.ts';
import { sha256 } from '../system/hash.ts';
import { userConfigFolder } from '../system/home.ts';
import { realPath } from '../system/paths.ts';
import { NO_WORKER } from '../workers/worker.ts';
import { defaultConfig } from './defaults.ts';
import { CONFIG_FILE } from './file.ts';
import { fitConfig } from './fit.ts';
import { readJson } from './json.ts';
import { unstorable } from './notify.ts';
import { CONFIG_KEYS, type Config, type ConfigFile, configSchema } from './schema.ts';
import { acceptCommand, WorkerEdits } from './worker-edits.ts';

export interface LoadedConfig {
  config: Config;
  /** The project's file. Null when there is none, even if the user's was read. */
  file: string | null;
  warnings: Notice[];
}

const MOST_CONFIG_BYTES = 1024 * 1024;

/**
 * A file as it is kept in the record of workers' edits: null if there is none.
 * A channel's address is a secret, so channels are kept as hashes.
 */
export type StoredConfig = (Omit<ConfigFile, 'notify'> & { notify?: string[] }) | 'invalid' | null;

/** The file in the first of `folders` that has one, over the user's, over the defaults. Without what workers wrote. */
export function loadConfig(folders: string[], edits = WorkerEdits.load()): LoadedConfig {
  const candidates = folders.map(configFileIn);
  const layers = new Map<string, Layer>();

  for (const group of [[configFileIn(userConfigFolder())], candidates]) {
    for (const file of group) {
      const layer = loadLayer(file, edits);
      layers.set(file, layer);
      if (layer.settings !== null) break;
    }
  }

  const all = [...layers.values()];
  const problems = all.flatMap((layer) => layer.problems);
  if (problems.length > 0) {
    const notes = [...new Set(problems.map(({ file }) => file))].flatMap((file) => brokenDuringRun(file, edits));
    throw new InvalidFileError('CONFIG_INVALID', problems, notes);
  }

  const config = all.flatMap(({ settings }) => settings ?? []).reduce(overlay, defaultConfig());
  const warnings = all.flatMap((layer) => layer.warnings);
  const notAccepted = warnings.filter(({ code }) => code === 'SETTINGS_NOT_ACCEPTED').map(({ message }) => message);

  const loaded = {
    config: notAccepted.length > 0 ? { ...config, notAccepted } : config,
    file: candidates.find((file) => fs.existsSync(file)) ?? null,
    warnings,
  };
  return fitConfig(loaded, folders[0]);
}

export function configFileIn(folder: string): string {
  return path.join(realPath(folder), CONFIG_FILE);
}

/** Never throws, for a run must be sealed whatever its worker has left there. */
export function readStoredConfig(file: string): StoredConfig {
  const diagnostics = new Diagnostics(file);
  try {
    const settings = fs.existsSync(file) ? readLayer(diagnostics) : null;
    return diagnostics.problems.length > 0 ? 'invalid' : toStored(settings);
  } catch {
    return 'invalid';
  }
}

function brokenDuringRun(file: string, edits: WorkerEdits): string[] {
  const runId = edits.runThatWrote(file, 'invalid');
  if (runId === undefined) return [];

  return [
    `${file} was changed during run ${runId}, perhaps by its worker. Put it back. Or correct it, read all of it, ` +
      `and let it count with: ${acceptCommand(file)}`,
  ];
}

interface Layer {
  settings: ConfigFile | null;
  problems: Diagnostics['problems'];
  warnings: Notice[];
}

/** An invalid file is reported, whoever wrote it. */
function loadLayer(file: string, edits: WorkerEdits): Layer {
  const diagnostics = new Diagnostics(file);
  const settings = fs.existsSync(file) ? readLayer(diagnostics) : null;
  const { problems } = diagnostics;

  const stored = toStored(settings);
  const warnings = edits.warningsAbout(file, stored);
  if (problems.length > 0 || warnings.length === 0) return { settings, problems, warnings: diagnostics.warnings };

  const reverted = edits.revert(file, stored);
  if (reverted === null || reverted === 'invalid') return { settings: null, problems, warnings };

  const { notify: hashes, ...rest } = reverted;
  const notify = (settings?.notify ?? []).filter((channel) => hashes?.includes(hashOf(channel)));
  return { settings: { ...rest, ...(hashes && { notify }) }, problems, warnings };
}

/** By way of JSON, so that it equals what is read back from a record. */
function toStored(settings: ConfigFile | null): StoredConfig {
  return JSON.parse(JSON.stringify(settings && { ...settings, notify: settings.notify?.map(hashOf) }));
}

function hashOf(value: unknown): string {
  return sha256(JSON.stringify(value));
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
