import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { hasErrorCode, type Notice } from '../system/errors.ts';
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

export interface WorkerEdit {
  file: string;
  runId: string;
  /** What counted when the run began. */
  before: unknown;
  after: unknown;
  /** Somebody has undone the edit. The record stays in case the edit comes back. */
  isPutBack?: true;
}

/** What counted in each settings file when a live run began. Until the run ends, any change may be its worker's. */
export interface Watch {
  runId: string;
  values: [file: string, value: unknown][];
}

/** A file that holds a change which was made during a run, and which nobody has accepted. */
export interface UnacceptedEdit {
  file: string;
  runId: string;
}

export class WorkerEdits {
  readonly #watches: Watch[];
  readonly #edits: WorkerEdit[];

  constructor(watches: Watch[] = [], edits: WorkerEdit[] = []) {
    this.#watches = watches;
    this.#edits = edits;
  }

  /** A run that ends saves its edits before it drops its watch, so the watches are read first. */
  static load(): WorkerEdits {
    return new WorkerEdits(loadWatches(), readAll<WorkerEdit>('edits'));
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

  /** `acceptedContent` for a value in its stored form. */
  revert<Value>(file: string, now: Value): Value {
    return toStored(this.acceptedContent(file, fromStored(now))) as Value;
  }

  /** `unacceptedEdit` for a value in its stored form. */
  runThatWrote(file: string, now: unknown): string | undefined {
    return this.unacceptedEdit(file, fromStored(now))?.runId;
  }

  warningsAbout(file: string, now: unknown): Notice[] {
    const runId = this.runThatWrote(file, now);
    return runId === undefined ? [] : [notAcceptedWarning(file, runId)];
  }

  #editOf(file: string, now: FileContent): WorkerEdit | undefined {
    const after = toStored(now);
    const ended = this.#edits.find((edit) => edit.file === file);
    const live = this.#watches.flatMap(({ runId, values }) =>
      values.filter(([watched]) => watched === file).map(([, before]) => ({ file, runId, before, after })),
    );
    return isDeepStrictEqual(ended?.after, after) ? ended : (live[0] ?? ended);
  }
}

function withoutEdit(edit: WorkerEdit, now: FileContent): FileContent {
  const [before, after] = [fromStored(edit.before), fromStored(edit.after)];
  if (edit.isPutBack) return isDeepStrictEqual(now, after) ? before : now;
  return withoutChange(before, after, now);
}

export function notAcceptedWarning(file: string, runId: string): Notice {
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
    const isEarlierEdit =
      earlier !== undefined && isDeepStrictEqual(withoutEdit(earlier, fromStored(edit.after)), fromStored(edit.before));
    writeAtomically(editPath(edit.file), JSON.stringify({ ...edit, runId: (isEarlierEdit ? earlier : edit).runId }));
  }
}

/** From now on, whatever else a person writes to the file counts. */
export function markPutBack(edit: WorkerEdit): void {
  writeAtomically(editPath(edit.file), JSON.stringify({ ...edit, isPutBack: true }));
}

/** After a project has moved: gives the records of these runs' edits their files' new paths. */
export function moveEdits(runIds: ReadonlySet<string>, newPath: (file: string) => string): void {
  for (const edit of readAll<WorkerEdit>('edits')) {
    if (!runIds.has(edit.runId) || newPath(edit.file) === edit.file) continue;
    saveEdit({ ...edit, file: newPath(edit.file) });
    removeEdit(edit.file);
  }
}

export function loadEdit(file: string): WorkerEdit | undefined {
  return readOwnJson<WorkerEdit>(editPath(file));
}

export function removeEdit(file: string): void {
  fs.rmSync(editPath(file), { force: true });
}

export function saveWatch(watch: Watch): void {
  writeAtomically(watchPath(watch.runId), JSON.stringify(watch));
}

export function loadWatch(runId: string): Watch | undefined {
  return readOwnJson<Watch>(watchPath(runId));
}

export function loadWatches(): Watch[] {
  return readAll<Watch>('watches');
}

export function removeWatch(runId: string): void {
  fs.rmSync(watchPath(runId), { force: true });
}

const editPath = (file: string) => storePath('settings', 'edits', `${sha256(file)}.json`);
const watchPath = (runId: string) => storePath('settings', 'watches', `${runId}.json`);

function readAll<Value>(name: string): Value[] {
  const folder = storePath('settings', name);
  try {
    const names = fs.readdirSync(folder).filter((entry) => /^\w+\.json$/.test(entry));
    return names.flatMap((entry) => readOwnJson<Value>(path.join(folder, entry)) ?? []);
  } catch (error) {
    // A lead's sandbox may hide the home. No run can be started from there.
    if (hasErrorCode(error, 'ENOENT', 'ENOTDIR', 'EACCES', 'EPERM')) return [];
    throw error;
  }
}
