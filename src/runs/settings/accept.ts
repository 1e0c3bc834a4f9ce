import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { FileContent } from '../../config/file-content.ts';
import { loadWatches, removeEdit, saveWatch, WorkerEdits } from '../../config/worker-edits.ts';
import { transaction } from '../../ledger/database.ts';
import { usageError } from '../../system/errors.ts';
import { displayPath, inRealFolder } from '../../system/paths.ts';
import { recoverAbandonedRuns } from '../abandoned.ts';
import { refuseIfNested } from '../nesting.ts';
import { readSetting } from './files.ts';

export interface UnacceptedSetting {
  file: string;
  /** The run during which it was changed. */
  runId: string;
  /** The keys or ignore rules that differ from those that count. No values, since they may be secrets. */
  changed: string[];
}

/** The files, in any project, that hold a change made during a run which nobody has accepted. */
export async function listUnacceptedSettings(): Promise<UnacceptedSetting[]> {
  await recoverAbandonedRuns();
  const edits = WorkerEdits.load();

  const found: UnacceptedSetting[] = [];
  for (const file of edits.files.sort()) {
    const written = await readSetting(file);
    const edit = edits.unacceptedEdit(file, written);
    if (edit) found.push({ ...edit, changed: differences(edits.acceptedContent(file, written), written) });
  }
  return found;
}

function differences(one: FileContent, other: FileContent): string[] {
  const entriesOf = (content: FileContent): [string, unknown][] => {
    if (content.kind !== 'parsed') return [];
    const { value } = content;
    return Array.isArray(value) ? value.map((rule) => [String(rule), true]) : Object.entries(value);
  };
  const [first, second] = [new Map(entriesOf(one)), new Map(entriesOf(other))];
  const keys = new Set([...first.keys(), ...second.keys()]);
  return [...keys].filter((key) => !isDeepStrictEqual(first.get(key), second.get(key)));
}

/** Records that a person wants these files to count as they are now. */
export async function acceptSettings(names: string[]): Promise<string[]> {
  const unaccepted = (await listUnacceptedSettings()).map(({ file }) => file);
  const files = names.map(inRealFolder);

  const unknown = files.find((file) => !unaccepted.includes(file));
  if (unknown !== undefined) {
    const hint = 'List the files that do: agentctl settings list';
    throw usageError('USAGE', `${displayPath(unknown)} holds no change that waits to be accepted.`, hint);
  }
  for (const file of files) await acceptSetting(file);
  return files;
}

/** For changes to a workspace that a person has accepted or allowed: settings among them count from now on. */
export async function acceptSettingsAmong(workspace: string, paths: string[]): Promise<void> {
  const edited = new Set(WorkerEdits.load().files);
  for (const file of paths.map((name) => path.join(workspace, name))) if (edited.has(file)) await acceptSetting(file);
}

async function acceptSetting(file: string): Promise<void> {
  refuseIfNested('accept settings');
  const now = await readSetting(file);
  transaction(() => {
    for (const { runId, values } of loadWatches()) {
      if (values.some(([watched]) => watched === file))
        saveWatch({ runId, values: values.map(([watched, value]) => [watched, watched === file ? now : value]) });
    }
    removeEdit(file);
  });
}
