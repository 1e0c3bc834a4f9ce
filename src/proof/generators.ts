import path from 'node:path';
import { pathsOf } from '../snapshot/snapshot.ts';
import { orUndefined } from '../system/errors.ts';
import { readSmallFile } from '../system/files.ts';
import { shellWord } from '../system/text.ts';
import type { Work } from './work.ts';

const INTERPRETERS: Record<string, string> = {
  '.js': 'node',
  '.cjs': 'node',
  '.mjs': 'node',
  '.py': 'python3',
  '.sh': 'bash',
};
const GENERATOR_NAME = /(?:^|\/)(?:tools?|scripts?)\/|(?:^|[/_-])(?:(?:code|re)?gen|build|make|compile)/i;
const PUBLISHING_NAME = /deploy|release|publish|upload|push|migrat/i;
const WRITES = /writeFile|createWriteStream|write_(?:text|bytes)|open\(.*["']wb?["']|(?<![=-])> ?["$\w./{}-]+["']?$/m;
const MOST_SCRIPTS_READ = 1500;
const LARGEST_SCRIPT = 64 * 1024;

/**
 * The commands that make the ignored files which a worker changed, from files that its patch changes. Such a script
 * names both, writes a file, and was in the project before the work.
 */
export function generatorCommands({ outsidePatch, changes, snapshot }: Work): string[] {
  const namesOf = (files: { path: string }[]) => pathsOf(files).map((file) => path.posix.basename(file));
  const outputs = namesOf(outsidePatch.filter(({ kind }) => kind !== 'dependency')).slice(0, 100);
  if (outputs.length === 0) return [];

  const inputs = namesOf(changes);
  const changed = new Map(changes.map((change) => [change.path, change]));
  const scripts = [...snapshot.files]
    .filter(
      ([file, { ignored }]) => !ignored && path.extname(file) in INTERPRETERS && changed.get(file)?.before !== null,
    )
    .slice(0, MOST_SCRIPTS_READ);

  return scripts.flatMap(([file]) => {
    const text =
      orUndefined(() => readSmallFile(path.join(snapshot.workspace, file), LARGEST_SCRIPT))?.toString() ?? '';
    const mentions = (names: string[]) => names.some((name) => text.includes(name));
    const isNamedAsGenerator = GENERATOR_NAME.test(file) && !PUBLISHING_NAME.test(file);
    const isGenerator =
      isNamedAsGenerator && WRITES.test(text) && mentions(outputs) && (changed.has(file) || mentions(inputs));
    return isGenerator ? `${INTERPRETERS[path.extname(file)]} ${shellWord(file)}` : [];
  });
}
