import fs from 'node:fs';
import path from 'node:path';
import { timestamp } from '../system/clock.ts';
import { decodeAsSaved, encodeText } from '../system/decode.ts';
import { usageError } from '../system/errors.ts';
import { copyAtomically, ifPresent, readSmallFile, replaceAtomically, writeAtomically } from '../system/files.ts';
import { renderTemplate } from '../system/package.ts';
import { displayPath, realPath, relativePath } from '../system/paths.ts';
import { readUserJson, writeUserJson } from '../system/user-json.ts';
import {
  ARCHIVE,
  flawOfPage,
  isNotebookState,
  LARGEST_PAGE_BYTES,
  NOTEBOOK,
  type NotebookState,
  PAGES,
  STATE_PAGE,
  stateProblems,
  TEXT_PAGES,
  type TextPage,
} from './format.ts';

export function notebookPath(root: string, ...parts: string[]): string {
  return path.join(root, NOTEBOOK, ...parts);
}

/** Undefined when there is no state file. Throws for one that is invalid, which is left as it is. */
export function readState(root: string): NotebookState | undefined {
  const file = notebookPath(root, STATE_PAGE);
  const { value } = readUserJson(file) ?? {};
  if (isNotebookState(value)) return value;
  if (!fs.existsSync(file)) return undefined;

  const hint = 'Correct it, or have it archived and start again: agentctl longrun init --objective "<text>" --force';
  throw usageError('STATE_INVALID', `${displayPath(file)} is invalid. ${stateProblems(value).join(' ')}`, hint);
}

export function requireState(root: string): NotebookState {
  const state = readState(root);
  if (state !== undefined) return state;

  const hint = 'Start one with: agentctl longrun run --objective "<text>"';
  throw usageError('STATE_MISSING', `There is no long run in ${root}: ${NOTEBOOK}/${STATE_PAGE} is missing.`, hint);
}

/** Sets these keys, and leaves the rest of the file as it was written. */
export function updateState(root: string, changes: Partial<NotebookState>): void {
  writeUserJson(notebookPath(root, STATE_PAGE), { ...requireState(root), ...changes, updated_at: timestamp() });
}

/** Starts a notebook. Returns where the earlier one has been moved, if there was one. */
export function createNotebook(root: string, objective: string, doneCriteria: unknown[]): string | null {
  const archived = archivePages(root, [...PAGES]);
  const now = timestamp();

  addMissingPages(root, objective);
  writeUserJson(notebookPath(root, STATE_PAGE), {
    objective,
    current_phase: 'Discovery',
    phase_status: 'discovering',
    completed_phases: [],
    next_actions: ['Read the project, then write the roadmap and the criteria for being done.'],
    tests_run: [],
    known_bugs: [],
    blockers: [],
    done_criteria: doneCriteria,
    last_verified_at: '',
    created_at: now,
    updated_at: now,
  });
  return archived;
}

/** Copies the notebook in `from`, with its archive. The pages that it replaces are archived. */
export function copyNotebook(from: string, to: string): void {
  if (!fs.existsSync(notebookPath(from))) return;

  archivePages(to, [...PAGES]);
  fs.cpSync(realPath(notebookPath(from)), realPath(notebookPath(to)), { recursive: true, dereference: true });
}

export function missingPages(root: string): TextPage[] {
  return TEXT_PAGES.filter((page) => !fs.existsSync(notebookPath(root, page)));
}

/** Throws for a page that is broken already. Otherwise each worker would be blamed for it, and appending would fail. */
export function requireUsablePages(root: string): void {
  for (const file of PAGES.map((page) => notebookPath(root, page))) {
    if (!ifPresent(() => fs.statSync(file))) continue;

    const bytes = readPage(file);
    if (bytes === undefined) {
      const hint = 'Shorten it or move it away, and repeat the command.';
      throw usageError('STATE_INVALID', `${displayPath(file)} is not a regular file of at most 8 MiB.`, hint);
    }
    decodeAsSaved(bytes, file);
  }
}

export function addMissingPages(root: string, objective: string): void {
  for (const page of missingPages(root))
    writeAtomically(notebookPath(root, page), renderTemplate(`longrun/pages/${page}`, { objective }));
}

/** Moves whichever of these pages exist into a new folder of the archive, and returns that. */
function archivePages(root: string, pages: string[]): string | null {
  if (ifPresent(() => fs.statSync(notebookPath(root)))?.isDirectory() === false) {
    const hint = 'Move it out of the way, and repeat the command.';
    throw usageError('NOT_A_FOLDER', `${displayPath(notebookPath(root))} is not a folder.`, hint);
  }

  const present = pages.filter((page) => ifPresent(() => fs.lstatSync(notebookPath(root, page))));
  if (present.length === 0) return null;

  fs.mkdirSync(notebookPath(root, ARCHIVE), { recursive: true });
  const folder = fs.mkdtempSync(notebookPath(root, ARCHIVE, `${timestamp().replace(/[-:]|\.\d+/g, '')}-`));
  fs.chmodSync(folder, fs.statSync(notebookPath(root)).mode);
  for (const page of present) fs.renameSync(notebookPath(root, page), path.join(folder, page));
  return folder;
}

/** Adds an entry in the page's own line endings. One whose first line is already there is not repeated. */
export function appendEntry(root: string, page: TextPage, entry: string): void {
  const lines = entry.trim().split(/\r?\n/);

  editPage(root, page, (text) => {
    if (text.includes(lines[0] ?? '')) return text;

    const newline = /\r\n|\r|\n/.exec(text)?.[0] ?? '\n';
    const separator = text === '' ? '' : newline.repeat(text.endsWith(newline) ? 1 : 2);
    return text + separator + lines.join(newline) + newline;
  });
}

export function removeEntries(root: string, page: TextPage, entries: RegExp): void {
  editPage(root, page, (text) => text.replace(entries, ''));
}

/** Keeps the page's encoding and mode. */
function editPage(root: string, page: TextPage, edit: (text: string) => string): void {
  const file = realPath(notebookPath(root, page));
  const { text, encoding } = decodeAsSaved(ifPresent(() => fs.readFileSync(file)) ?? Buffer.alloc(0), file);
  const edited = edit(text);
  if (edited === text) return;

  const mode = ifPresent(() => fs.statSync(file).mode);
  replaceAtomically(file, (temporary) =>
    fs.writeFileSync(temporary, encodeText(edited, encoding), { flush: true, mode }),
  );
}

/** Every file in the notebook, as a path from the project root. */
export function filesOfNotebook(root: string): string[] {
  const entries = ifPresent(() => fs.readdirSync(notebookPath(root), { recursive: true, withFileTypes: true })) ?? [];
  return entries
    .filter((entry) => !entry.isDirectory())
    .map((entry) => relativePath(root, path.join(entry.parentPath, entry.name)));
}

/** Keeps a copy of the pages outside the project, for `restoreGoodCopy` to use if a worker breaks them. */
export function saveGoodCopy(root: string, copyFolder: string): void {
  for (const page of PAGES) copyAtomically(notebookPath(root, page), path.join(copyFolder, page));
}

/** Puts back the pages that are missing or broken, and says what was wrong. What they held is archived. */
export function restoreGoodCopy(root: string, copyFolder: string, objective: string): string[] {
  const broken = PAGES.flatMap((page) => {
    const [bytes, good] = [readPage(notebookPath(root, page)), readPage(path.join(copyFolder, page))];
    if (good === undefined || bytes?.equals(good)) return [];

    const flaw = flawOfPage(`${NOTEBOOK}/${page}`, bytes, objective);
    return flaw === null ? [] : { page, flaw };
  });
  if (broken.length === 0) return [];

  // A worker may have put a file, or a link to nowhere, in the folder's place.
  const folder = notebookPath(root);
  if (ifPresent(() => fs.lstatSync(folder)) && !ifPresent(() => fs.statSync(folder))?.isDirectory())
    fs.renameSync(folder, path.join(fs.mkdtempSync(`${copyFolder}-displaced-`), NOTEBOOK));

  const pages = broken.map(({ page }) => page);
  archivePages(root, pages);
  for (const page of pages) copyAtomically(path.join(copyFolder, page), notebookPath(root, page));
  return broken.map(({ flaw }) => flaw);
}

/** Undefined unless it is a regular file that is small enough. */
function readPage(file: string): Buffer | undefined {
  return ifPresent(() => readSmallFile(file, LARGEST_PAGE_BYTES));
}
