import path from 'node:path';
import { CheckReach } from './check-reach.ts';
import { filesLoadedBySettings } from './declared-files.ts';
import { CODE_FILE, foldersOf, SHELL_FILE, SOURCE_FOLDER } from './file-names.ts';
import { FileTree } from './file-tree.ts';
import { declaresTests, type Hint, hintOf, topicOf } from './hints.ts';
import type { Project } from './project.ts';
import { ReferenceIndex } from './reference-index.ts';
import { parseJsonTable } from './tables.ts';

/** A test in these languages can use the product without naming one of its files. */
export const LINKS_PRODUCT = /\.(?:go|rs|java|kt|cs|c|cc|cpp)$/;
/** So can one that starts a program, or imports build output, an alias or its own package. */
const STARTS_PRODUCT =
  /child_process|subprocess|execa|\/(?:dist|build)\b|from ['"][#@]|(?:from |require\()['"]\.\.\/?['"]/;
const SHELL_STARTS_PRODUCT =
  /(?:^|[\s("])(?:\.\/\w|(?:build|out|bin|dist|target)\/\w|(?:make|cargo|go|java|npm|dotnet) |python3? -m )/m;

const MOST_SCRIPTS = 200;

/** What is known of the project's files before the work, or after it. Each fact is worked out when first asked for. */
export class ProjectState {
  readonly project: Project;
  readonly tree: FileTree;
  readonly reach: CheckReach;
  readonly #changed: string[];
  #index: ReferenceIndex | undefined;

  constructor(project: Project, changed: string[]) {
    this.project = project;
    this.tree = new FileTree(project);
    this.reach = new CheckReach(project.checks, this.tree);
    this.#changed = changed;
  }

  /** The first use reads much of the project. */
  get index(): ReferenceIndex {
    if (this.#index === undefined) {
      const scripts = [...this.reach.uses].filter(([, use]) => use === 'run').map(([file]) => file);
      this.#index = new ReferenceIndex(this.tree, this.#changed, this.isNamedAsTest, scripts.slice(0, MOST_SCRIPTS));
    }
    return this.#index;
  }

  readonly isNamedAsTest = memoize((file) => this.project.isTest(file));
  readonly declaresTests = memoize((file) => declaresTests(file, this.tree.text(file)));
  readonly loadedBySettingsIn = memoize((folder) => filesLoadedBySettings(folder, this.tree));
  readonly #packageNameIn = memoize(
    (folder) => parseJsonTable(this.tree.text(path.posix.join(folder, 'package.json')))?.name,
  );

  readonly hintOf = memoize((file): Hint => {
    const isNearTests = this.isCode(file) && this.isInCheckedFolder(file);
    return hintOf(file, this.tree.text(file)) ?? (isNearTests ? 'possible' : null);
  });

  isCode(file: string): boolean {
    return CODE_FILE.test(file) || this.reach.uses.get(file) === 'run';
  }

  /** The outermost folder whose name makes the file a test. */
  testFolderOf(file: string): string | undefined {
    return foldersOf(file).findLast((folder) => this.isNamedAsTest(`${folder}/file`));
  }

  isInCheckedFolder(file: string): boolean {
    return foldersOf(file).some((folder) => this.reach.folders.has(folder));
  }

  mayBeHelper(file: string): boolean {
    const hint = this.hintOf(file);
    return this.isNamedAsTest(file) || (hint === 'possible' ? !SOURCE_FOLDER.test(file) : hint !== null);
  }

  /** The code that a test refers to and that looks like no helper, apart from `except`. */
  productOf(test: string, except = test): string[] {
    const isProduct = (file: string) =>
      !this.mayBeHelper(file) || (!this.isNamedAsTest(file) && topicOf(file) === topicOf(test));
    return this.index.targetsOf(test).filter((file) => file !== except && this.isCode(file) && isProduct(file));
  }

  loadsProduct(test: string, except = test): boolean {
    const text = this.tree.text(test);
    const isImported = (name: unknown) =>
      typeof name === 'string' &&
      [`'${name}'`, `"${name}"`, `'${name}/`, `"${name}/`].some(
        (start) => text.includes(`from ${start}`) || text.includes(`require(${start}`),
      );
    return (
      LINKS_PRODUCT.test(test) ||
      (SHELL_FILE.test(test) ? SHELL_STARTS_PRODUCT : STARTS_PRODUCT).test(text) ||
      foldersOf(test).map(this.#packageNameIn).some(isImported) ||
      this.productOf(test, except).length > 0
    );
  }
}

function memoize<Value>(compute: (key: string) => Value): (key: string) => Value {
  const known = new Map<string, { value: Value }>();
  return (key) => {
    const entry = known.get(key) ?? { value: compute(key) };
    known.set(key, entry);
    return entry.value;
  };
}
