/* Which of the project's files a text imports or names. Patterns do this, not parsers, so it is an estimate. */
import path from 'node:path';
import { unique } from '../../system/collections.ts';
import { CODE_FILE, foldersOf, SHELL_FILE, stemOf } from './file-names.ts';
import type { FileTree } from './file-tree.ts';

export interface References {
  files: string[];
  /** Folders whose files it may open, as in `readdir('cases')` or `golden/${name}.txt`. */
  folders: string[];
}

type ImportFinder = (text: string, from: string, tree: FileTree) => string[];

const { basename, dirname, join } = path.posix;

const MOST_NAMESAKES = 8;
const COMMENT_LINE = /^[ \t]*(?:\/\/(?!go:embed)|\/?\*|#(?![ \t]*include|\[)).*$/gm;
/** A string, or several that a call joins: `'data', 'a.json'` and `"data" / "a.json"`. */
const JOINED_STRINGS =
  /(["'`])[^"'`\s]{1,200}\1(?:(?:, ?| \/ |\)\.(?:join|resolve)\()f?(["'`])[^"'`\s]{1,200}\2){0,6}/g;
const OPENS_FILES =
  /read_?dir|read_?file|glob|listdir|iterdir|scandir|walk|\bopen\(|\bPath|\bpath\.|filepath|\bFile|embed/i;
const SCRIPT_ENDINGS = ['.js', '.ts', '.mjs', '.cjs', '.jsx', '.tsx', '.mts', '.json', '.rb', '/index.js', '/index.ts'];

const IMPORT_FINDERS: [files: RegExp, find: ImportFinder][] = [
  [/\.pyi?$/, pythonImports],
  [/\.go$/, goImports],
  [/\.rs$/, rustModules],
  [/\.(?:java|kts?|scala|groovy|cs|swift|php)$/, classesNamed],
  [/\.[ch](?:c|h|pp|xx)?$/, includes],
];

export function referencesIn(wholeText: string, from: string, tree: FileTree): References {
  const text = wholeText.replace(COMMENT_LINE, '');
  const files = IMPORT_FINDERS.find(([pattern]) => pattern.test(from))?.[1](text, from, tree) ?? [];
  const folders: string[] = [];
  const isShell = SHELL_FILE.test(from) || !CODE_FILE.test(from);
  const opensFiles = isShell || OPENS_FILES.test(text);

  for (const names of isShell ? bareWordsIn(text) : stringsIn(text)) {
    const joined = filesNamed(names.join('/'), from, tree);
    const found =
      joined.length > 0 || names.length === 1 ? joined : names.flatMap((name) => filesNamed(name, from, tree));
    files.push(...found);
    if (found.length === 0 && opensFiles) folders.push(...folderNamed(names.join('/'), from, tree));
  }
  return { files: unique(files).filter((file) => file !== from), folders: unique(folders) };
}

function stringsIn(text: string): string[][] {
  const strings = unique(text.match(JOINED_STRINGS) ?? []).map((run) =>
    run.split(/["'`]/).filter((_, at) => at % 2 === 1),
  );
  const embedded = [...text.matchAll(/^\/\/go:embed (.*)/gm)].flatMap(([, names = '']) => bareWordsIn(names));
  return [...strings, ...embedded];
}

function bareWordsIn(text: string): string[][] {
  return unique(text.replace(/["']/g, '').match(/[\w./*${}%@-]{2,200}/g) ?? []).map((word) => [word]);
}

/** Looks beside `from`, then in each folder above it, and then anywhere. */
export function filesNamed(name: string, from: string, tree: FileTree): string[] {
  if (!/[./]/.test(name) || name.includes('://')) return [];

  const spellings = (file: string) => [
    file,
    file.replace(/\.([cm]?)js$/, '.$1ts'),
    ...SCRIPT_ENDINGS.map((end) => file + end),
  ];
  if (name.startsWith('.')) {
    const beside = spellings(join(dirname(from), name))
      .map((file) => join(file))
      .filter((file) => tree.has(file));
    if (beside.length > 0) return beside;
  }

  // What comes before a variable or an alias such as `@/` is not known.
  const names = name.split('/');
  const tail = names.slice(names.findLastIndex((part) => /^[.@~]*$|[$#{}%]/.test(part)) + 1).join('/');
  if (!/[./]/.test(tail) && !tree.has(tail)) return [];

  const found = (tail.includes('/') ? spellings(tail) : [tail]).flatMap((spelling) => tree.endingIn(spelling));
  const above =
    found.length > 1
      ? foldersOf(from)
          .map((folder) => join(folder, tail))
          .find((file) => tree.has(file))
      : undefined;
  if (above !== undefined) return [above];
  return found.length > MOST_NAMESAKES ? [] : found;
}

function folderNamed(name: string, from: string, tree: FileTree): string[] {
  const names = name.replace(/^\$?\{?[\w.]*\}\/|^\$\w+\//, '').split('/');
  const firstUnknown = names.findIndex((part) => /[*?$%{]/.test(part));
  const known = names
    .slice(0, firstUnknown === -1 ? undefined : firstUnknown)
    .filter(Boolean)
    .join('/');
  if (!/\w/.test(known)) return [];

  const folder = foldersOf(from)
    .map((above) => join(above, known))
    .find((candidate) => tree.hasFolder(candidate));
  return folder === undefined ? [] : [folder];
}

function pythonImports(text: string, from: string, tree: FileTree): string[] {
  const statements = text.matchAll(/^[ \t]*(?:from ([\w.]+) )?import (\([^()]{0,2000}\)|.*)/gm);
  return [...statements].flatMap(([, parent, list = '']) => {
    const names = list.split(',').map((item) => /[\w.]+/.exec(item)?.[0] ?? '');
    if (parent === undefined) return names.flatMap((name) => pythonModule(name, from, tree));

    const prefix = parent.endsWith('.') ? parent : `${parent}.`;
    return names.flatMap((name) => {
      const submodule = pythonModule(prefix + name, from, tree);
      return submodule.length > 0 ? submodule : pythonModule(parent, from, tree);
    });
  });
}

export function pythonModule(name: string, from: string, tree: FileTree): string[] {
  const dots = /^\.*/.exec(name)?.[0].length ?? 0;
  const module = name.slice(dots).replaceAll('.', '/');
  const spellings = [`${module}.py`, join(module, '__init__.py')];
  if (dots > 0) {
    return spellings.map((file) => join(dirname(from), '../'.repeat(dots - 1), file)).filter((file) => tree.has(file));
  }

  // A folder that is itself a package is not on the search path, so `import json` does not mean `app/json.py`.
  const isOnPath = (root: string) => root === '' || root === `${dirname(from)}/` || !tree.has(`${root}__init__.py`);
  const found = spellings.flatMap((end) => tree.endingIn(end).filter((file) => isOnPath(file.slice(0, -end.length))));
  const beside = found.filter((file) => spellings.some((end) => file === join(dirname(from), end)));
  return beside.length > 0 ? beside : found;
}

/** Every file of an imported package, and the files of its own package whose functions or types it names. */
function goImports(text: string, from: string, tree: FileTree): string[] {
  const packageIn = (folder: string) => tree.directlyIn(folder).filter((file) => /(?<!_test)\.go$/.test(file));
  const imported = [...text.matchAll(/^(?:import|\t) ?(?:[\w.]+ )?"([\w.-]+\/[\w./-]+)"$/gm)].flatMap(
    ([, name = '']) => {
      const tails = name.split('/').map((_, index, names) => names.slice(index + 1).join('/'));
      return packageIn(tails.find((tail) => packageIn(tail).length > 0) ?? '');
    },
  );

  const words = new Set(text.match(/\w+/g));
  const isNamed = (file: string) =>
    [...tree.text(file).matchAll(/^(?:func|type|var|const) (\w+)/gm)].some(
      ([, name = '']) => name !== 'init' && words.has(name),
    );
  return [...imported, ...packageIn(dirname(from)).slice(0, 100).filter(isNamed)];
}

export function rustModules(text: string, from: string, tree: FileTree): string[] {
  const folder = /^(?:lib|main|mod)$/.test(stemOf(from)) ? dirname(from) : from.slice(0, -'.rs'.length);
  return [...text.matchAll(/\bmod (\w+);/g)]
    .flatMap(([, name]) => [`${folder}/${name}.rs`, `${folder}/${name}/mod.rs`].map((file) => join(file)))
    .filter((file) => tree.has(file));
}

/** These languages name a file after its class. Of several with one name, those in a package that the text names count. */
function classesNamed(text: string, from: string, tree: FileTree): string[] {
  const code = text.replace(/"[^"\n]{0,500}"/g, '');
  const isVisible = (file: string) =>
    !file.endsWith('.java') ||
    code.includes(basename(dirname(file))) ||
    dirname(file) === dirname(from) ||
    !/^package /m.test(code);
  return unique(code.match(/\b[A-Z]\w+/g) ?? []).flatMap((name) => {
    const namesakes = tree.withStem(name).filter((file) => CODE_FILE.test(file) && isVisible(file));
    // Code in `src/main` cannot see a class in `src/test`, whatever its name.
    return from.includes('src/main/') ? namesakes.filter((file) => file.includes('src/main/')) : namesakes;
  });
}

/** Whoever includes a header also uses the file that implements it. */
function includes(text: string, from: string, tree: FileTree): string[] {
  const headers = [...text.matchAll(/include ?["<]([\w./-]+)[">]/g)].flatMap(([, name = '']) =>
    filesNamed(name, from, tree),
  );
  const bodies = headers.flatMap((header) =>
    tree.withStem(stemOf(header)).filter((file) => /^[^.]+\.c(?:c|pp|xx)?$/.test(basename(file))),
  );
  return [...headers, ...bodies];
}
