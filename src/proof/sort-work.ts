import path from 'node:path';
import { compileScope, pathMatcher } from '../contract/scope.ts';
import { readObject, storeObject } from '../snapshot/objects.ts';
import { fetchContents } from '../snapshot/patch.ts';
import { type Change, type FileState, GIT_HOOKS } from '../snapshot/snapshot.ts';
import { orUndefined } from '../system/errors.ts';
import { readSmallFile } from '../system/files.ts';
import { sha256 } from '../system/hash.ts';
import { testFileMatcher } from '../verdict/path-rules.ts';
import { type Project, type SortedChange, sortChanges } from './roles/sort-changes.ts';
import type { TextChange } from './text-change.ts';
import type { Work } from './work.ts';

const LARGEST_READ = 2 * 1024 * 1024;

export type SortedFile = Change &
  SortedChange & {
    text: TextChange;
    /** The task is meant to change it, so it is not put back. */
    isAllowed: boolean;
  };

export interface SortedWork {
  /** The project before the work. */
  project: Project;
  files: SortedFile[];
  /** Those that are tests or that tests stand on, wholly or in part. */
  tests: SortedFile[];
}

/** Tells the work's changes to tests from its changes to the source. */
export async function sortWork(work: Work): Promise<SortedWork> {
  const { snapshot, contract } = work;
  const changes = new Map(work.changes.map((change) => [change.path, change]));
  await fetchContents(work.changes, snapshot);

  const unchanged = [...snapshot.files].filter(([file, state]) => !state.ignored && !changes.has(file));
  const project: Project = {
    files: [
      ...unchanged.map(([file]) => file),
      ...work.changes.filter(({ before }) => before).map(({ path }) => path),
    ].filter((file) => !file.startsWith(`${GIT_HOOKS}/`)),
    read(file) {
      const change = changes.get(file);
      if (change !== undefined) return textOf(change.before);
      const read = () => readSmallFile(path.join(snapshot.workspace, file), LARGEST_READ);
      return snapshot.files.has(file) ? asText(orUndefined(read)) : null;
    },
    checks: contract.checks,
    isTest: testFileMatcher(work),
    isNamedInScope: compileScope(contract).namesLiterally,
  };

  const texts = work.changes.map((change) => ({
    path: change.path,
    before: textOf(change.before),
    after: textOf(change.after),
  }));
  const roles = new Map(sortChanges(texts, project).map((sorted) => [sorted.path, sorted]));
  const isListed = pathMatcher(contract.changesTests ?? []);

  const files = texts.flatMap((text): SortedFile[] => {
    const [change, role] = [changes.get(text.path), roles.get(text.path)];
    const isAllowed = isListed(text.path) || work.isAllowedTestChange(text.path);
    return change && role ? [{ ...change, ...role, text, isAllowed }] : [];
  });
  return { project, files, tests: files.filter(({ role }) => role !== 'source') };
}

/** Whether it can change which tests run, or how their results are judged, with no test naming it. */
export const isRunnerFile = (file: SortedFile): boolean => file.role === 'test' && file.isRunner === true;

/** The file with its tests as they were, and its source as it is. */
export const withOldTests = (file: SortedFile): FileState | null =>
  file.role === 'mixed' ? stored(file.withOldTests, file) : file.before;

/** The file with its source as it was, and its tests as they are. A build file has to build the new tests. */
export function withOldCode(file: SortedFile): FileState | null {
  if (file.role === 'mixed')
    return file.before === null && file.withOldCode === '' ? null : stored(file.withOldCode, file);
  return file.role === 'source' ? file.before : file.after;
}

function stored(text: string, { before, after }: Change): FileState {
  const [content, hash] = [Buffer.from(text), sha256(text)];
  storeObject((write) => {
    write(content);
    return hash;
  });
  return { mode: (after ?? before)?.mode ?? 0, size: content.length, hash };
}

const textOf = (state: FileState | null) => state && asText(readObject(state, LARGEST_READ));
const asText = (content: Buffer | undefined) =>
  content === undefined || content.includes(0) ? '' : content.toString();
