import { commandsIn } from '../shell/commands.ts';
import { editOf, editsByCommand } from '../shell/edits.ts';
import { unique } from '../system/collections.ts';
import { orUndefined } from '../system/errors.ts';
import { isWithin, relativePath } from '../system/paths.ts';

const MOST_CHARACTERS = 2_000_000;

/** What a worker has plainly written or removed: files given to its editing tools, and those that its commands name. */
export class WrittenFiles {
  readonly #files = new Set<string>();
  readonly #commands = new Set<string>();
  #characters = 0;

  add({ edits = [], command }: { edits?: readonly string[] | undefined; command?: string | undefined }): void {
    for (const file of edits) this.#keep(this.#files, file);
    if (command !== undefined) this.#keep(this.#commands, command);
  }

  /** By their path from the worker's folder. A folder that has been removed stands for all that was in it. */
  list(cwd: string): string[] {
    // A script that is beyond the reader's limits names no file. That must not cost the run its result.
    const editsBy = (script: string) => orUndefined(() => commandsIn(script, cwd, {}).flatMap(editsByCommand)) ?? [];
    const edits = [...[...this.#files].flatMap((file) => editOf(file, cwd)), ...[...this.#commands].flatMap(editsBy)];
    // What a folder still holds after the run is not what a command removed from it.
    const files = edits.filter(({ file, isInNamedFolder }) => !isInNamedFolder && isWithin(cwd, file));
    return unique(files.map(({ file }) => relativePath(cwd, file)));
  }

  #keep(known: Set<string>, text: string): void {
    if (known.has(text) || this.#characters + text.length > MOST_CHARACTERS) return;
    known.add(text);
    this.#characters += text.length;
  }
}
