/* Tells which changed files are tests or what tests stand on, and which are source. */
import type { TextChange } from '../text-change.ts';
import { settingsRunDoctests } from './declared-files.ts';
import { BUILD_FILE, CODE_FILE, DOCS_FOLDER, FIXTURE_FOLDER, RUNNER_FILE, TOOL_SETTINGS } from './file-names.ts';
import { hintOf, isNamedLikeCheck } from './hints.ts';
import {
  essenceOf,
  findDoctests,
  findPythonTests,
  findVitestBlocks,
  type InlineTestFinder,
  splitInlineTests,
} from './inline-tests.ts';
import { splitManifest } from './manifests.ts';
import type { Project, Role, SortedChange } from './project.ts';
import { ProjectState } from './project-state.ts';
import { findRustTests } from './rust-tests.ts';
import { shadowsRunner } from './shadowing.ts';
import { servesTests } from './test-files.ts';
import { usersOf } from './users.ts';

export { weakensBuildFile } from './build-files.ts';
export type { Project, SortedChange } from './project.ts';

const MOST_TEST_FILES = 2000;
const MOST_DOUBTFUL_FILES = 500;
const PYTHON_PRODUCT = /^(?:def (?!test)|class (?!Test|\w+\([\w.]*TestCase))/m;

/**
 * A file that was there before is judged by the project as it was, so that the work cannot change its role by adding
 * an import. A new file is judged by the project as it is now.
 */
export function sortChanges(changes: TextChange[], project: Project): SortedChange[] {
  const paths = changes.map(({ path }) => path);
  const read = remembering(project.read, changes);
  const old = new ProjectState({ ...project, read }, paths);
  let now: ProjectState | undefined;

  return changes.map((change) => {
    if (change.before === null) now ??= new ProjectState(projectAfter(changes, { ...project, read }), paths);
    const state = change.before === null && now ? now : old;
    return { path: change.path, ...roleOf(change, { changes, project, old, state }) };
  });
}

interface Context {
  changes: TextChange[];
  project: Project;
  old: ProjectState;
  /** The state of the project by which this file is judged. */
  state: ProjectState;
}

function roleOf(change: TextChange, context: Context): Role {
  const { changes, project, old, state } = context;
  const { path: file, before, after } = change;

  const isToolSetting = [...TOOL_SETTINGS].some(([tool, name]) => old.reach.programs.has(tool) && name.test(file));
  if (RUNNER_FILE.test(file) || shadowsRunner(change, changes, old.tree)) return { role: 'test', isRunner: true };
  if (isToolSetting) return { role: project.isNamedInScope(file) ? 'source' : 'test' };

  const isFixture = project.isTest(file) && FIXTURE_FOLDER.test(file);
  if (BUILD_FILE.test(file) && !isFixture) return { role: DOCS_FOLDER.test(file) ? 'source' : 'build' };

  const manifest = project.isTest(file) ? null : splitManifest(change, old);
  if (manifest !== null) return manifest;

  const find = inlineTestFinder(change, context);
  const holdsCodeAndTests = find === findPythonTests || find === findVitestBlocks;
  if (!holdsCodeAndTests && servesTests(file, state)) return { role: 'test' };
  if (find === null || hasOnlyMoved(change, changes, find)) return { role: 'source' };

  // `a.rs` and `a/mod.rs` are one module, and the compiler refuses to find both.
  const otherPath = file.endsWith('/mod.rs') ? file.replace(/\/mod\.rs$/, '.rs') : file.replace(/\.rs$/, '/mod.rs');
  const sameModule = changes.find((other) => other !== change && other.path === otherPath);
  if (after === null && sameModule?.before === null) return { role: 'source' };

  const role = splitInlineTests(before ?? sameModule?.before ?? '', after ?? '', find);
  // A deleted file cannot hold its old tests alone, so it comes back whole.
  return role.role === 'mixed' && after === null ? { role: 'test' } : role;
}

function inlineTestFinder(
  { path: file, before, after }: TextChange,
  { project, state }: Context,
): InlineTestFinder | null {
  const mentions = (word: string) => Boolean(before?.includes(word) || after?.includes(word));
  if (file.endsWith('.rs')) return findRustTests;
  if (project.isTest(file)) return null;
  if (/\.[cm]?[jt]sx?$/.test(file)) return mentions('if (import.meta.vitest') ? findVitestBlocks : null;
  if (!file.endsWith('.py')) return null;

  // A module that declares tests and loads nothing else of the project holds the code that they test.
  if (
    state.declaresTests(file) &&
    !isNamedLikeCheck(file) &&
    !state.loadsProduct(file) &&
    PYTHON_PRODUCT.test(before ?? after ?? '')
  )
    return findPythonTests;
  if (!mentions('>>>') || splitInlineTests(before ?? '', after ?? '', findDoctests).role === 'source') return null;

  const runsDoctests =
    state.reach.runsDoctests ||
    settingsRunDoctests(file, state.tree) ||
    [file, ...usersOf(file, state).tests.map((test) => test.file)].some((user) =>
      /^[ \t]*(?:import|from) doctest\b/m.test(state.tree.text(user)),
    );
  return runsDoctests ? findDoctests : null;
}

/** Whether the file was renamed with its inline tests as they were, as from `parser.rs` to `parser/mod.rs`. */
function hasOnlyMoved({ before, after }: TextChange, changes: TextChange[], find: InlineTestFinder): boolean {
  if (before !== null && after !== null) return false;
  const testsIn = (text: string) => essenceOf({ text, ...find(text) });
  const own = testsIn(before ?? after ?? '');
  const counterparts = changes.filter((other) => (before === null ? other.after : other.before) === null).slice(0, 20);
  return own !== '' && counterparts.some((other) => testsIn(other.before ?? other.after ?? '') === own);
}

function remembering(read: Project['read'], changes: TextChange[]): Project['read'] {
  const texts = new Map(changes.map(({ path, before }) => [path, before]));
  return (file) => {
    if (!texts.has(file)) texts.set(file, read(file));
    return texts.get(file) ?? null;
  };
}

function projectAfter(changes: TextChange[], project: Project): Project {
  const texts = new Map(changes.map(({ path, after }) => [path, after]));
  const files = [...new Set([...project.files, ...texts.keys()])].filter((file) => texts.get(file) !== null);
  return { ...project, files, read: (file) => texts.get(file) ?? project.read(file) };
}

/** The old files that hold tests, fixtures or expected values. Source files with inline tests are among them. */
export function testFilesOf(project: Project): string[] {
  const old = new ProjectState(project, []);
  const named = project.files.filter(old.isNamedAsTest);
  const codeFirst = [...named.filter((file) => CODE_FILE.test(file)), ...named.filter((file) => !CODE_FILE.test(file))];

  const isLikely = (file: string) => old.reach.uses.has(file) || isNamedLikeCheck(file) || hintOf(file, '') !== null;
  const rank = (file: string) => (isLikely(file) ? 0 : file.endsWith('.rs') ? 1 : 2);
  const others = project.files.filter(
    (file) => !old.isNamedAsTest(file) && !RUNNER_FILE.test(file) && !BUILD_FILE.test(file),
  );
  const doubtful = others
    .map((file) => ({ file, rank: rank(file) }))
    .sort((one, other) => one.rank - other.rank)
    .slice(0, MOST_DOUBTFUL_FILES);

  const hasInlineTests = (file: string) =>
    CODE_FILE.test(file) && /#\[(?:\w+::)?test\]|import\.meta\.vitest/.test(old.tree.text(file));
  return [
    ...codeFirst.slice(0, MOST_TEST_FILES).filter((file) => servesTests(file, old)),
    ...doubtful.map(({ file }) => file).filter((file) => hasInlineTests(file) || servesTests(file, old)),
  ];
}
