import fs from 'node:fs';
import path from 'node:path';
import { parse, type ValueNode } from '@humanwhocodes/momoa';
import { Diagnostics, InvalidFileError } from '../contract/problems.ts';
import { readSettings, type SourceEntry, type SourceNode } from '../contract/read-mapping.ts';
import { PathRespeller } from '../contract/respell-paths.ts';
import { mergeRules } from '../sandbox/settings.ts';
import { decodeText } from '../system/decode.ts';
import { messageOf, orUndefined, type Warning } from '../system/errors.ts';
import { readSmallFile } from '../system/files.ts';
import { sha256 } from '../system/hash.ts';
import { userConfigFolder } from '../system/home.ts';
import { keyOf } from '../system/json/source.ts';
import { isFile, realPath } from '../system/paths.ts';
import { oneLine } from '../system/text.ts';
import { NO_WORKER } from '../workers/worker.ts';
import { CONFIG_FILE, type Config, defaultConfig } from './config.ts';
import type { FileContent } from './file-content.ts';
import { emptyInJson } from './notify.ts';
import { CONFIG_KEYS, type ConfigFile, configSchema } from './schema.ts';
import { acceptCommand, notAcceptedWarning, type UnacceptedEdit, WorkerEdits } from './worker-edits.ts';

export interface LoadedConfig {
  config: Config;
  /** The project's file. Null when there is none, even if the user's was read. */
  file: string | null;
  /** Whether a file sets `defaultWorker`. */
  namesWorker: boolean;
  warnings: Warning[];
}

const MOST_CONFIG_BYTES = 1024 * 1024;

/** A file as it is compared and recorded. A channel's address is a secret, so channels are kept as hashes. */
type ConfigContent = FileContent<Omit<ConfigFile, 'notify'> & { notify?: string[] }>;

/**
 * Merges the defaults, the user's file, and the file in the first of `folders` that has one. Later ones win. Changes
 * that were made during a run and have not been accepted are left out.
 */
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
    const notes = [...new Set(problems.map(({ file }) => file))].flatMap((file) => noteIfBrokenDuringRun(file, edits));
    throw new InvalidFileError('CONFIG_INVALID', problems, notes);
  }

  const config = all.flatMap(({ settings }) => settings ?? []).reduce(overlay, defaultConfig());
  const warnings = all.flatMap((layer) => layer.warnings);
  const notAccepted = all.flatMap((layer) => layer.notAccepted ?? []);
  if (notAccepted.length > 0) config.notAccepted = notAccepted;
  if (folders[0] !== undefined) warnings.push(...respellPaths(config, folders[0]));
  for (const key of ['copy', 'setup'] as const)
    if (all.every(({ settings }) => settings?.pipeline?.[key] === undefined)) config.pipeline[key] = config[key];

  const namesWorker = all.some(({ settings }) => settings?.defaultWorker !== undefined);
  return { config, file: candidates.find((file) => fs.existsSync(file)) ?? null, namesWorker, warnings };
}

/** Respells the configuration's paths like a contract's, by what exists in the workspace. Returns the warnings. */
function respellPaths(config: Config, workspace: string): Warning[] {
  const paths = new PathRespeller(workspace);
  config.protected = paths.respell('"protected"', config.protected, { protects: true });
  config.ignore = paths.respell('"ignore"', config.ignore);
  config.testPatterns = paths.respell('"testPatterns"', config.testPatterns);
  config.copy = paths.respell('"copy"', config.copy);
  config.pipeline.copy = paths.respell('"pipeline.copy"', config.pipeline.copy);
  config.phases.reading = paths.respell('"phases.reading"', config.phases.reading);
  return paths.warnings;
}

export function configFileIn(folder: string): string {
  return path.join(realPath(folder), CONFIG_FILE);
}

/** Never throws, because a run must be sealed whatever its worker has left in the file. */
export function readConfigContent(file: string): ConfigContent {
  const diagnostics = new Diagnostics(file);
  const content = orUndefined(() => contentOf(readLayer(diagnostics)));
  return content === undefined || diagnostics.problems.length > 0 ? { kind: 'invalid' } : content;
}

function noteIfBrokenDuringRun(file: string, edits: WorkerEdits): string[] {
  const edit = edits.unacceptedEdit(file, { kind: 'invalid' });
  if (edit === undefined) return [];

  const advice = `Put it back. Or correct it, read all of it, and let it count with: ${acceptCommand(file)}`;
  return [`${file} was changed during run ${edit.runId}, perhaps by its worker. ${advice}`];
}

/** What one file adds to the configuration. */
interface Layer {
  settings: ConfigFile | null;
  problems: Diagnostics['problems'];
  warnings: Warning[];
  notAccepted?: UnacceptedEdit;
}

/** An invalid file is reported, whoever wrote it. */
function loadLayer(file: string, edits: WorkerEdits): Layer {
  const diagnostics = new Diagnostics(file);
  const settings = readLayer(diagnostics);
  const { problems } = diagnostics;

  const content = contentOf(settings);
  const notAccepted = edits.unacceptedEdit(file, content);
  if (problems.length > 0 || notAccepted === undefined) return { settings, problems, warnings: diagnostics.warnings };

  const layer = { problems, warnings: [notAcceptedWarning(file, notAccepted.runId)], notAccepted };
  const accepted = edits.acceptedContent(file, content);
  if (accepted.kind !== 'parsed') return { ...layer, settings: null };

  const { notify: hashes, ...rest } = accepted.value;
  const notify = (settings?.notify ?? []).filter((channel) => hashes?.includes(hashOf(channel)));
  return { ...layer, settings: { ...rest, ...(hashes && { notify }) } };
}

/** Goes through JSON, so that the value equals one that is read back from a record. */
function contentOf(settings: ConfigFile | null): ConfigContent {
  if (settings === null) return { kind: 'missing' };
  return { kind: 'parsed', value: JSON.parse(JSON.stringify({ ...settings, notify: settings.notify?.map(hashOf) })) };
}

function hashOf(value: unknown): string {
  return sha256(JSON.stringify(value));
}

/** Null when there is no such file. */
function readLayer(diagnostics: Diagnostics): ConfigFile | null {
  const { file } = diagnostics;
  if (!fs.existsSync(file)) return null;

  const bytes = readSmallFile(file, MOST_CONFIG_BYTES);
  if (bytes === undefined) {
    const message = isFile(file) ? 'The configuration is over 1 MiB.' : 'The configuration is not a regular file.';
    diagnostics.problem(1, message, 'Move it away, and write a new one with `agentctl init`.');
    return {};
  }

  const entries = readJson(decodeText(bytes, file), diagnostics);
  const { values, lineOf } = readSettings(entries, CONFIG_KEYS, configSchema, diagnostics);

  if (values.workers?.[NO_WORKER] !== undefined) {
    const message = `The worker "${NO_WORKER}" starts nothing, and has no settings.`;
    diagnostics.problem(lineOf('workers', NO_WORKER), message, 'Give this worker another name.');
  }
  return values;
}

function overlay(base: Config, file: ConfigFile): Config {
  const { $schema: _, workers = {}, guards, phases, pipeline, sandbox, ...settings } = file;
  const merged = Object.entries(workers).map(([name, worker]) => [name, { ...base.workers[name], ...worker }]);
  return {
    ...base,
    ...settings,
    workers: { ...base.workers, ...Object.fromEntries(merged) },
    notify: emptyInJson(settings.notify ?? base.notify),
    ...(sandbox !== undefined && { sandbox: Boolean(sandbox) }),
    ...(typeof sandbox === 'object' && { sandboxRules: mergeRules(base.sandboxRules, sandbox) }),
    guards: { ...base.guards, ...guards },
    pipeline: { ...base.pipeline, ...pipeline },
    phases: { ...base.phases, ...phases },
  };
}

/** The entries of a JSON object that may have comments and trailing commas. Empty if a problem was reported. */
export function readJson(text: string, diagnostics: Diagnostics): SourceEntry[] {
  if (text.trim() === '') return [];

  try {
    const root = convert(parse(text, { mode: 'jsonc', allowTrailingCommas: true }).body);
    if (root.kind === 'mapping') return root.entries;

    diagnostics.problem(root.line, 'The configuration is not a JSON object.', 'Write { "key": value, ... }.');
  } catch (error) {
    const line = error instanceof Error && 'line' in error ? Number(error.line) : 1;
    const fix =
      'Look for a missing comma or bracket, quotes that are not straight double ones, or a backslash that is not doubled.';
    diagnostics.problem(line, `This is not valid JSON: ${oneLine(messageOf(error))}`, fix);
  }
  return [];
}

function convert(node: ValueNode): SourceNode {
  const { line } = node.loc.start;

  if (node.type === 'Array') return { kind: 'list', line, items: node.elements.map(({ value }) => convert(value)) };
  if (node.type !== 'Object') return { kind: 'scalar', line, value: 'value' in node ? node.value : null };

  const entries = node.members.map((member) => ({
    key: keyOf(member),
    line: member.name.loc.start.line,
    value: convert(member.value),
  }));
  return { kind: 'mapping', line, entries };
}
