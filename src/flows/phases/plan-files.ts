import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { unique } from '../../system/collections.ts';
import { AgentctlError, hasErrorCode, usageError } from '../../system/errors.ts';
import { ifPresent, isJsonObject } from '../../system/files.ts';
import { displayPath, isFolder, isWithin, realPath, relativePath } from '../../system/paths.ts';
import { oneLine } from '../../system/text.ts';
import { parseUserJson, readUserJson, writeUserJson } from '../../system/user-json.ts';

export interface Step {
  step: number | string;
  name: string;
  status: string;
  [key: string]: unknown;
}

/** A plan as it was when it was read. The functions that update its file leave this value alone. */
export interface PhasePlan {
  root: string;
  /** The folder's name. */
  dir: string;
  folder: string;
  indexFile: string;
  /** The `phase` key, else the folder's name. */
  phase: string;
  /** In the file's order. Copies, in which a missing name or status is filled in. */
  steps: Step[];
  index: Record<string, unknown>;
}

type StepKind = 'pending' | 'completed' | 'error' | 'blocked' | 'passed-over' | 'unknown';

export type IndexEntry = Record<string, unknown>;

export const PHASES_FOLDER = 'phases';
export const INDEX_FILE = 'index.json';

const STEP_KINDS: [RegExp, StepKind][] = [
  [/^(pending|in[ _-]?progress)$/i, 'pending'],
  // Some runners write `approved` over `completed` once a person has looked at the step's result.
  [/^(completed?|done|approved)$/i, 'completed'],
  [/^error$/i, 'error'],
  [/^blocked$/i, 'blocked'],
  [/^(deferred|skipped|cancell?ed)$/i, 'passed-over'],
];

/** Undefined when `phases/<dir>/index.json` does not exist. */
export function findPlan(root: string, dir: string): PhasePlan | undefined {
  const folder = phaseFolder(root, dir);
  return readPlanIn(root, relativePath(path.resolve(root, PHASES_FOLDER), folder), folder);
}

/** A plan in any folder, such as a draft's. */
export function readPlanIn(root: string, dir: string, folder: string): PhasePlan | undefined {
  const indexFile = path.join(folder, INDEX_FILE);
  return fs.existsSync(indexFile) ? planOf(root, dir, folder, readUserJson(indexFile)?.value) : undefined;
}

/** The plan that `bytes` would be as the index of `dir`. */
export function parsePlan(root: string, dir: string, bytes: Buffer): PhasePlan {
  const folder = phaseFolder(root, dir);
  return planOf(root, dir, folder, parseUserJson(bytes, path.join(folder, INDEX_FILE))?.value);
}

/** The entries of `phases/index.json` in their order, then the folders that it does not list. */
export function listPhaseDirs(root: string): { dir: string; hasFolder: boolean }[] {
  const phases = path.resolve(root, PHASES_FOLDER);
  const listed = readListing(root)?.entries.flatMap(({ dir }) => (typeof dir === 'string' ? plainDir(dir) : [])) ?? [];
  const folders = (ifPresent(() => fs.readdirSync(phases)) ?? [])
    .filter((name) => !name.startsWith('.') && isFolder(path.join(phases, name)))
    .sort(inNumericOrder);

  return unique([...listed, ...folders])
    .filter((dir) => staysInside(phases, dir))
    .map((dir) => ({ dir, hasFolder: isFolder(path.join(phases, dir)) }));
}

/** Sorts `step2` before `step10`. */
export const inNumericOrder = (one: string, other: string): number => one.localeCompare(other, 'en', { numeric: true });

export function stepKind({ status }: Pick<Step, 'status'>): StepKind {
  return STEP_KINDS.find(([pattern]) => pattern.test(status.trim()))?.[1] ?? 'unknown';
}

/** Changes only these keys of the step, in the file as it is now. An undefined value removes its key. */
export function updateStep(plan: PhasePlan, { step }: Pick<Step, 'step'>, fields: IndexEntry): void {
  updatePhaseIndex(plan, fields, (index) => {
    const entry = objectsIn(index.steps).find((candidate) => String(candidate.step) === String(step));
    if (entry === undefined) throw invalidPlanError(plan.indexFile, `it no longer has a step ${oneLine(String(step))}`);
    return entry;
  });
}

/** Like `updateStep`, for the index's own keys, or those of the entry that `entryIn` finds. */
export function updatePhaseIndex(plan: PhasePlan, fields: IndexEntry, entryIn = (index: IndexEntry) => index): void {
  const json = readUserJson(plan.indexFile);
  if (json === undefined) throw invalidPlanError(plan.indexFile, 'it is now missing or empty');

  const { index } = planOf(plan.root, plan.dir, plan.folder, json.value);
  if (assign(entryIn(index), fields)) writeUserJson(plan.indexFile, index, json.style);
}

/** `phases/index.json` is only a hint: if it is missing, unreadable, read-only or lacks the entry, it is left alone. */
export function updateListing(root: string, dir: string, fields: IndexEntry): void {
  const listing = readListing(root);
  const entry = listing?.entries.find((candidate) => isEntryOf(dir, candidate));
  if (listing === undefined || entry === undefined || !assign(entry, fields)) return;

  ignoringFileErrors(() => writeUserJson(listingFile(root), listing.value, listing.style));
}

/** Adds the phase to `phases/index.json`, or makes it `pending` there again. Returns the files that it has changed. */
export function addToListing(root: string, dir: string): string[] {
  const file = listingFile(root);
  const { value = { phases: [] }, style } = readUserJson(file) ?? {};
  if (!isJsonObject(value) || !Array.isArray(value.phases))
    throw usageError('LISTING_INVALID', `${displayPath(file)} has no list of "phases".`, 'Add one.');

  const entry = value.phases.filter(isJsonObject).find((candidate) => isEntryOf(dir, candidate));
  const hasWork = findPlan(root, dir)?.steps.some((step) => stepKind(step) === 'pending');

  if (entry === undefined) value.phases.push({ dir, status: 'pending' });
  else if (!hasWork || stepKind({ status: String(entry.status) }) !== 'completed') return [];
  else Object.assign(entry, { status: 'pending', completed_at: undefined });

  writeUserJson(file, value, style);
  return [file];
}

function listingFile(root: string): string {
  return path.resolve(root, PHASES_FOLDER, INDEX_FILE);
}

function isEntryOf(dir: string, entry: IndexEntry): boolean {
  return typeof entry.dir === 'string' && plainDir(entry.dir) === dir;
}

/** A phase's name as a shell completes it, `phases/auth/`, is `auth`. */
function plainDir(typed: string): string {
  return typed
    .replaceAll('\\', '/')
    .replace(/(?<!\/)\/+$/, '')
    .replace(/^(\.\/)?(phases\/)?/, '');
}

export function phaseFolder(root: string, dir: string): string {
  const phases = path.resolve(root, PHASES_FOLDER);
  if (staysInside(phases, plainDir(dir))) return path.resolve(phases, plainDir(dir));

  const hint = "Give the folder's name, such as 0-mvp. `agentctl phase status` lists them.";
  throw usageError('PHASE_NAME_INVALID', `"${oneLine(dir)}" is not a folder inside ${PHASES_FOLDER}/.`, hint);
}

/** Whether `name` leads strictly below `folder`, links included. */
export function staysInside(folder: string, name: string): boolean {
  if (name.includes('\0')) return false;

  const [outer, inner] = [realPath(folder), realPath(path.resolve(folder, name))];
  return outer !== inner && isWithin(outer, inner);
}

function planOf(root: string, dir: string, folder: string, index: unknown): PhasePlan {
  const indexFile = path.join(folder, INDEX_FILE);
  if (!isJsonObject(index) || !Array.isArray(index.steps)) {
    throw invalidPlanError(indexFile, index === undefined ? 'it is empty' : 'it has no list of "steps"');
  }

  const steps = index.steps.map((entry, position) => stepOf(entry, position, indexFile));
  const seen = new Set<string>();
  for (const { step } of steps) {
    if (seen.has(String(step))) throw invalidPlanError(indexFile, `two steps have the number ${oneLine(String(step))}`);
    seen.add(String(step));
  }
  return { root, dir, folder, indexFile, phase: textOf(index.phase) ?? dir, steps, index };
}

function stepOf(entry: unknown, position: number, indexFile: string): Step {
  const step = isJsonObject(entry) ? entry.step : undefined;
  if (!isJsonObject(entry) || (typeof step !== 'number' && typeof step !== 'string') || textOf(step) === undefined) {
    throw invalidPlanError(indexFile, `entry ${position + 1} of "steps" has no "step" number`);
  }

  const name = textOf(entry.name) ?? textOf(entry.title) ?? `step${step}`;
  return { ...entry, step, name, status: typeof entry.status === 'string' ? entry.status : '' };
}

/** On one printable line, since names go into commit subjects and onto terminals. */
function textOf(value: unknown): string | undefined {
  return typeof value === 'string' || typeof value === 'number' ? oneLine(String(value), 500) || undefined : undefined;
}

/** Returns whether anything changed. */
function assign(target: IndexEntry, fields: IndexEntry): boolean {
  const changes = Object.entries(fields).filter(([key, value]) => !isDeepStrictEqual(target[key], value));
  for (const [key, value] of changes) {
    if (value === undefined) delete target[key];
    else target[key] = value;
  }
  return changes.length > 0;
}

function readListing(root: string) {
  const json = ignoringFileErrors(() => readUserJson(listingFile(root)));
  return json && isJsonObject(json.value) ? { ...json, entries: objectsIn(json.value.phases) } : undefined;
}

function ignoringFileErrors<Value>(use: () => Value): Value | undefined {
  try {
    return use();
  } catch (error) {
    if (error instanceof AgentctlError || hasErrorCode(error, 'EACCES', 'EPERM', 'EROFS')) return undefined;
    throw error;
  }
}

export function objectsIn(list: unknown): IndexEntry[] {
  return Array.isArray(list) ? list.filter(isJsonObject) : [];
}

function invalidPlanError(indexFile: string, reason: string): AgentctlError {
  return usageError(
    'PLAN_INVALID',
    `${displayPath(indexFile)} is not a plan that agentctl understands: ${reason}.`,
    'The file was not changed. Give it the form {"steps": [{"step": 0, "name": "setup", "status": "pending"}]}, with each number once.',
  );
}
