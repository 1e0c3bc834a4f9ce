import { CODE_FILE, foldersOf } from './file-names.ts';
import type { FileTree } from './file-tree.ts';
import { referencesIn } from './references.ts';
import { separateRustTests } from './rust-tests.ts';

export interface Referrer {
  file: string;
  /** The reference stands in a test inside a source file. */
  isInlineTest: boolean;
  /** It names only a folder above the file. */
  isByFolder: boolean;
}

/** For tests and for other code, each. */
const MOST_FILES = 1500;
const MOST_CHARACTERS = 12_000_000;

/** Who refers to each file. Of a large project, only the code nearest to the changes is read. */
export class ReferenceIndex {
  readonly #referrers = new Map<string, Referrer[]>();
  readonly #targets = new Map<string, string[]>();

  constructor(tree: FileTree, changed: string[], isTest: (file: string) => boolean, scripts: string[]) {
    const changedFolders = new Set(changed.flatMap(foldersOf));
    const nearness = (file: string) => foldersOf(file).filter((folder) => changedFolders.has(folder)).length;
    const code = tree.files
      .filter((file) => CODE_FILE.test(file) && !file.includes('node_modules/'))
      .map((file) => ({ file, nearness: nearness(file), isTest: isTest(file) }))
      .sort((one, other) => other.nearness - one.nearness);

    for (const script of scripts) this.#add(script, tree);
    for (const wantsTests of [true, false]) {
      let characters = 0;
      for (const { file } of code.filter((entry) => entry.isTest === wantsTests).slice(0, MOST_FILES)) {
        characters += tree.text(file).length;
        if (characters > MOST_CHARACTERS) break;
        this.#add(file, tree);
      }
    }
  }

  referrersOf(file: string): Referrer[] {
    const byFolder = foldersOf(file).flatMap((folder) => this.#referrers.get(`${folder}/`) ?? []);
    return [...(this.#referrers.get(file) ?? []), ...byFolder];
  }

  targetsOf(file: string): string[] {
    return this.#targets.get(file) ?? [];
  }

  #add(file: string, tree: FileTree): void {
    if (this.#targets.has(file)) return;
    const { code, tests } = file.endsWith('.rs')
      ? separateRustTests(tree.text(file))
      : { code: tree.text(file), tests: '' };

    for (const [index, text] of [code, tests].entries()) {
      const { files, folders } = referencesIn(text, file, tree);
      this.#targets.set(file, [...this.targetsOf(file), ...files]);

      for (const target of [...files, ...folders.map((folder) => `${folder}/`)]) {
        const referrers = this.#referrers.get(target) ?? [];
        referrers.push({ file, isInlineTest: index === 1, isByFolder: target.endsWith('/') });
        this.#referrers.set(target, referrers);
      }
    }
  }
}
