import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { hasErrorCode, type Warning } from '../system/errors.ts';
import { readOwnJson, writeAtomically } from '../system/files.ts';
import { sha256 } from '../system/hash.ts';
import { storePath } from '../system/store.ts';
import { shellWord } from '../system/text.ts';
import { type FileContent, fromStored, toStored, withoutChange } from './file-content.ts';

/*
 * A worker could loosen its own rules by editing the configuration, a contract or an ignore file. So a change that is
 * made to such a settings file during a run is recorded, and does not count until a person accepts it. The records are
 * files in the home, because hooks and dry runs do not open the ledger.
 */

interface WorkerEdit {
  file: string;
  runId: string;
  /** What counted when the run began. */
  before: FileContent;
  after: FileContent;
  /** Somebody has undone the edit. The record stays in case the edit comes back. */
  isPutBack?: true;
}

/** What counted in each settings file when a live run began. Until the run ends, any change may be its worker's. */
export interface SettingsWatch {
  runId: string;
  values: [file: string, content: FileContent][];
}

/** A file that holds a change which was made during a run, and which nobody has accepted. */
export type UnacceptedEdit = Pick<WorkerEdit, 'file' | 'runId'>;

export class WorkerEdits {
  readonly #watches: SettingsWatch[];
  readonly #edits: WorkerEdit[];

  constructor(watches: SettingsWatch[] = [], edits: WorkerEdit[] = []) {
    this.#watches = watches;
    this.#edits = edits;
  }

  /** A run that ends saves its edits before it drops its watch, so the watches are read first. */
  static load(): WorkerEdits {
    return new WorkerEdits(loadWatches(), readAll('edits', readEdit));
  }

  get files(): string[] {
    const watched = this.#watches.flatMap(({ values }) => values.map(([file]) => file));
    return [...new Set([...watched, ...this.#edits.map(({ file }) => file)])];
  }

  /** What counts of a file that now holds `now`. */
  acceptedContent<Value extends object>(file: string, now: FileContent<Value>): FileContent<Value> {
    const edit = this.#editOf(file, now);
    // Every record of one file holds the same type of value.
    return edit === undefined ? now : (withoutEdit(edit, now) as FileContent<Value>);
  }

  /** The edit that the file still holds, if there is one. */
  unacceptedEdit(file: string, now: FileContent): UnacceptedEdit | undefined {
    const edit = this.#editOf(file, now);
    return edit && !isDeepStrictEqual(withoutEdit(edit, now), now) ? { file, runId: edit.runId } : undefined;
  }

  /** `acceptedContent` for a file that can always be parsed, such as a list of ignore rules. */
  revert<Value extends object>(file: string, value: Value): Value {
    const accepted = this.acceptedContent(file, { kind: 'parsed', value });
    return accepted.kind === 'parsed' ? accepted.value : value;
  }

  #editOf(file: string, after: FileContent): WorkerEdit | undefined {
    const ended = this.#edits.find((edit) => edit.file === file);
    const live = this.#watches.flatMap(({ runId, values }) =>
      values.filter(([watched]) => watched === file).map(([, before]) => ({ file, runId, before, after })),
    );
    return isDeepStrictEqual(ended?.after, after) ? ended : (live[0] ?? ended);
  }
}

function withoutEdit({ before, after, isPutBack }: WorkerEdit, now: FileContent): FileContent {
  if (isPutBack) return isDeepStrictEqual(now, after) ? before : now;
  return withoutChange(before, after, now);
}

export function notAcceptedWarning(file: string, runId: string): Warning {
  const message = `${file} was changed during run ${runId}, so that change does not count. ${howToAccept(file)}`;
  return { code: 'SETTINGS_NOT_ACCEPTED', message };
}

/** The hint for an error that a setting would fix. That setting may be in a file already, and wait to be accepted. */
export function settingHint({ notAccepted = [] }: { notAccepted?: UnacceptedEdit[] }, hint: string): string {
  return [...notAccepted.map(({ file, runId }) => notAcceptedWarning(file, runId).message), hint].join('\n');
}

export function howToAccept(file: string): string {
  return `Put it back or, if you want it, run: ${acceptCommand(file)}`;
}

/** Names the absolute path, because a result that quotes this command may be read in any folder. */
export function acceptCommand(file: string): string {
  return `agentctl settings accept ${shellWord(file)}`;
}

/** Replaces the file's record. An edit that an earlier run made keeps that run's id. */
export function saveEdit(edit: WorkerEdit): void {
  const earlier = loadEdit(edit.file);

  if (isDeepStrictEqual(edit.before, edit.after)) {
    removeEdit(edit.file);
  } else if (earlier?.isPutBack || !isDeepStrictEqual(earlier?.after, edit.after)) {
    const isEarlierEdit = earlier !== undefined && isDeepStrictEqual(withoutEdit(earlier, edit.after), edit.before);
    writeEdit({ ...edit, runId: (isEarlierEdit ? earlier : edit).runId });
  }
}

/** From now on, whatever else a person writes to the file counts. */
export function markPutBack(edit: WorkerEdit): void {
  writeEdit({ ...edit, isPutBack: true });
}

/** After a project has moved: gives the records of these runs' edits their files' new paths. */
export function moveEdits(runIds: ReadonlySet<string>, newPath: (file: string) => string): void {
  for (const edit of readAll('edits', readEdit)) {
    if (!runIds.has(edit.runId) || newPath(edit.file) === edit.file) continue;
    saveEdit({ ...edit, file: newPath(edit.file) });
    removeEdit(edit.file);
  }
}

export function loadEdit(file: string): WorkerEdit | undefined {
  return readEdit(editPath(file));
}

export function removeEdit(file: string): void {
  fs.rmSync(editPath(file), { force: true });
}

export function saveWatch({ runId, values }: SettingsWatch): void {
  const stored = values.map(([file, content]) => [file, toStored(content)]);
  writeAtomically(watchPath(runId), JSON.stringify({ runId, values: stored }));
}

export function loadWatch(runId: string): SettingsWatch | undefined {
  return readWatch(watchPath(runId));
}

export function loadWatches(): SettingsWatch[] {
  return readAll('watches', readWatch);
}

export function removeWatch(runId: string): void {
  fs.rmSync(watchPath(runId), { force: true });
}

const editPath = (file: string) => storePath('settings', 'edits', `${sha256(file)}.json`);
const watchPath = (runId: string) => storePath('settings', 'watches', `${runId}.json`);

function writeEdit(edit: WorkerEdit): void {
  const stored = { ...edit, before: toStored(edit.before), after: toStored(edit.after) };
  writeAtomically(editPath(edit.file), JSON.stringify(stored));
}

function readEdit(record: string): WorkerEdit | undefined {
  const edit = readOwnJson<Omit<WorkerEdit, 'before' | 'after'> & { before: unknown; after: unknown }>(record);
  return edit && { ...edit, before: fromStored(edit.before), after: fromStored(edit.after) };
}

function readWatch(record: string): SettingsWatch | undefined {
  const watch = readOwnJson<{ runId: string; values: [string, unknown][] }>(record);
  return watch && { ...watch, values: watch.values.map(([file, stored]) => [file, fromStored(stored)]) };
}

function readAll<Value>(name: string, read: (record: string) => Value | undefined): Value[] {
  const folder = storePath('settings', name);
  try {
    const names = fs.readdirSync(folder).filter((entry) => /^\w+\.json$/.test(entry));
    return names.flatMap((entry) => read(path.join(folder, entry)) ?? []);
  } catch (error) {
    // A lead's sandbox may hide the home. No run can be started from there.
    if (hasErrorCode(error, 'ENOENT', 'ENOTDIR', 'EACCES', 'EPERM')) return [];
    throw error;
  }
}
