/* Files that a manifest or a runner's settings declare. */
import path from 'node:path';
import { foldersOf, RUNNER_FILE } from './file-names.ts';
import type { FileTree } from './file-tree.ts';
import { TEST_PACKAGE } from './hints.ts';
import { filesNamed, pythonModule } from './references.ts';
import { parseJsonTable, parseTomlTable, stringsBelow, tableAt } from './tables.ts';

const { dirname, join } = path.posix;

const SHARED_SETTINGS = /(?:^|\/)(?:package\.json|pyproject\.toml|setup\.cfg|vite\.config\.\w+)$/;
/** A setting whose value names code that the runner loads, with that value. */
const LOADING_SETTING =
  /\b(?:setupFiles\w{0,20}|global(?:Setup|Teardown)|testEnvironment|testRunner|testSequencer|snapshotSerializers|reporters?|preload|pytest_plugins)["']?[ \t]{0,9}[:=][ \t]{0,9}(\[[^\]]{0,1000}\]|.{0,200})|[ "']-p[ =]?([\w.]{1,100})/g;
/** In package.json, `require` is also a condition of `exports`, so these count only in a runner's own settings. */
const REQUIRE_SETTING =
  /\b(?:require|import|file|helpers)["']?[ \t]{0,9}:\s{0,9}(\[[^\]]{0,1000}\]|.{0,200}(?:\n {0,9}- .{0,200}){0,9})/g;

const settingsIn = (folder: string, tree: FileTree) =>
  tree.directlyIn(folder).filter((file) => RUNNER_FILE.test(file) || SHARED_SETTINGS.test(file));

/** The setup files and plug-ins that the runner settings in `folder` name. */
export function filesLoadedBySettings(folder: string, tree: FileTree): string[] {
  return settingsIn(folder, tree).flatMap((file) => {
    const text = tree.text(file);
    const manifest = file.endsWith('package.json') ? parseJsonTable(text) : undefined;
    const ownSettings = RUNNER_FILE.test(file) ? text : JSON.stringify([manifest?.mocha, manifest?.ava]);

    const values = [...text.matchAll(LOADING_SETTING), ...ownSettings.matchAll(REQUIRE_SETTING)];
    const names = values.flatMap(
      ([, list, plugin]) => (list ?? plugin)?.replaceAll('<rootDir>', '.').match(/[\w./-]+/g) ?? [],
    );
    return names.flatMap((name) => [...filesNamed(name, file, tree), ...pythonModule(name, file, tree)]);
  });
}

export function settingsRunDoctests(file: string, tree: FileTree): boolean {
  return foldersOf(file).some((folder) =>
    settingsIn(folder, tree).some((settings) => tree.text(settings).includes('doctest')),
  );
}

/** Whether a manifest above the file offers it as a command or a module, itself or as compiled from it. */
export function isEntryPoint(file: string, tree: FileTree): boolean {
  const moduleOf = (name: string) =>
    join(name).replace(/^(?:src|lib|dist|build)\/(?:(?:cjs|esm|types)\/)?|(?:\.d)?\.\w+$/g, '');

  return foldersOf(file).some((folder) => {
    const own = moduleOf(path.posix.relative(folder, file));
    const { main, module, bin, exports, name } = parseJsonTable(tree.text(join(folder, 'package.json'))) ?? {};
    if (isLocalTestPackage(folder, name, tree)) return false;
    if (stringsBelow([main, module, bin, exports]).some((entry) => moduleOf(entry) === own)) return true;

    const scripts =
      file.endsWith('.py') &&
      tableAt(parseTomlTable(tree.text(join(folder, 'pyproject.toml'))), ['project', 'scripts']);
    return stringsBelow(scripts).some((entry) => entry.split(':')[0]?.replaceAll('.', '/') === own);
  });
}

/** Whether the file belongs to a runner or assertion library that the project keeps in a folder of its own. */
export function isInLocalTestPackage(file: string, tree: FileTree): boolean {
  return foldersOf(file).some((folder) =>
    isLocalTestPackage(folder, parseJsonTable(tree.text(join(folder, 'package.json')))?.name, tree),
  );
}

function isLocalTestPackage(folder: string, name: unknown, tree: FileTree): boolean {
  if (folder === '.' || typeof name !== 'string' || !TEST_PACKAGE.test(name)) return false;
  return foldersOf(`${dirname(folder)}/file`).some((above) => {
    const version = tableAt(parseJsonTable(tree.text(join(above, 'package.json'))), ['devDependencies'])[name];
    return typeof version === 'string' && /^(?:file|link):/.test(version);
  });
}
