import path from 'node:path';
import { groupBy } from '../../system/collections.ts';
import { normalizeText } from '../../system/decode.ts';
import { foldersOf, stemOf } from './file-names.ts';
import type { Project } from './project.ts';

const LONGEST_TEXT = 300_000;

/** The files of a project, to be looked up by path or by name. Each is read at most once, and only when asked for. */
export class FileTree {
  readonly files: string[];
  readonly #read: Project['read'];
  readonly #paths: Set<string>;
  readonly #texts = new Map<string, string>();
  #byStem: Map<string, string[]> | undefined;
  #byFolder: Map<string, string[]> | undefined;
  #folders: Set<string> | undefined;

  constructor({ files, read }: Pick<Project, 'files' | 'read'>) {
    this.files = files;
    this.#read = read;
    this.#paths = new Set(files);
  }

  has(file: string): boolean {
    return this.#paths.has(file);
  }

  hasFolder(folder: string): boolean {
    this.#folders ??= new Set([...this.#filesByFolder().keys()].flatMap((name) => foldersOf(`${name}/file`)));
    return this.#folders.has(folder);
  }

  /** With LF line endings, and cut off if it is very long. Empty for a file that is not there. */
  text(file: string): string {
    let text = this.#texts.get(file);
    if (text === undefined) {
      text = this.has(file) ? normalizeText((this.#read(file) ?? '').slice(0, LONGEST_TEXT)) : '';
      this.#texts.set(file, text);
    }
    return text;
  }

  withStem(stem: string): string[] {
    this.#byStem ??= groupBy(this.files, stemOf);
    return this.#byStem.get(stem) ?? [];
  }

  /** The files whose path ends in these whole names. */
  endingIn(names: string): string[] {
    return this.withStem(stemOf(names)).filter((file) => file === names || file.endsWith(`/${names}`));
  }

  directlyIn(folder: string): string[] {
    return this.#filesByFolder().get(folder) ?? [];
  }

  #filesByFolder(): Map<string, string[]> {
    this.#byFolder ??= groupBy(this.files, (file) => path.posix.dirname(file));
    return this.#byFolder;
  }
}
