/* Which keys of a package.json belong to the tests. */
import path from 'node:path';
import { commandsIn } from '../../shell/commands.ts';
import { unique } from '../../system/collections.ts';
import { orUndefined } from '../../system/errors.ts';
import { TEST_PACKAGE } from './hints.ts';
import type { ProjectState } from './project-state.ts';
import { type KeyPath, stringsBelow, type Table, tableAt, valueAt } from './tables.ts';
import { servesTests } from './test-files.ts';

const RUNNER_KEYS = ['jest', 'mocha', 'ava', 'tap', 'c8', 'nyc', 'vitest', 'jasmine', 'config', 'wireit'];
const TOOL_KEYS = { eslint: 'eslintConfig', prettier: 'prettier', xo: 'xo', standard: 'standard' };
const INSTALL_HOOKS = ['preinstall', 'install', 'postinstall', 'prepare'];
const DEPENDENCY_LISTS = [['dependencies'], ['devDependencies'], ['optionalDependencies']];
const OVERRIDE_LISTS = [['overrides'], ['resolutions'], ['pnpm', 'overrides'], ['pnpm', 'patchedDependencies']];

const BUILD_SCRIPT = /^(?:pre|post)?(?:build|compile|bundle|generate|gen|codegen|copy|clean)(?:$|[:_-])/;
/** In a build script, these hide a failure or reach for the tests. */
const BEYOND_BUILDING =
  /\|\||\bexit\b|\btrue\b|noCheck|--version|--help|node_modules|npmrc|test|spec|expected|golden|fixture|snap/gi;
/** A version or a range has neither a colon nor a slash. */
const NOT_FROM_REGISTRY = /^(?!catalog:|workspace:).*[:/]|\.tgz$/;

export function packageTestKeys(before: Table, after: Table, file: string, old: ProjectState): KeyPath[] {
  const entriesOf = (lists: KeyPath[]) =>
    lists.flatMap((list) =>
      unique([before, after].flatMap((table) => Object.keys(tableAt(table, list)))).map((name) => ({
        name,
        keys: [...list, name],
      })),
    );
  const textAt = (table: Table, keys: KeyPath) => stringsBelow(valueAt(table, keys)).join(' ');
  const isForTests = (name: string) =>
    TEST_PACKAGE.test(name.replace(/^(?:#|\*\*\/)|(?<=.)@.*/g, '')) || old.reach.programs.has(name);

  const scripts = [...(old.reach.scripts.get(file) ?? []), ...INSTALL_HOOKS].filter((name) => {
    const keys = ['scripts', name];
    return !BUILD_SCRIPT.test(name) || !stillOnlyBuilds(textAt(before, keys), textAt(after, keys));
  });
  const swapped = entriesOf([...DEPENDENCY_LISTS, ...OVERRIDE_LISTS]).filter(({ name, keys }) => {
    const isOverride = !DEPENDENCY_LISTS.some(([list]) => list === keys[0]);
    const wasThere = DEPENDENCY_LISTS.some((list) => valueAt(before, [...list, name]) !== undefined);
    const hidesOther =
      isOverride || wasThere || old.reach.programs.has(name) || /^(?:assert|expect|test|chai)$/.test(name);
    return isForTests(name) && hidesOther && NOT_FROM_REGISTRY.test(textAt(after, keys));
  });
  const remapped = entriesOf([['imports']]).filter(({ name, keys }) => {
    const isTestTarget = (target: string) => {
      const local = path.posix.join(path.posix.dirname(file), target);
      return target.startsWith('.') ? old.tree.has(local) && servesTests(local, old) : TEST_PACKAGE.test(target);
    };
    const targets = stringsBelow(valueAt(before, keys));
    return (
      textAt(before, keys) !== textAt(after, keys) &&
      (targets.some(isTestTarget) || (targets.length > 0 && isForTests(name)))
    );
  });

  return [
    ...RUNNER_KEYS.map((key) => [key]),
    ...Object.entries(TOOL_KEYS)
      .filter(([tool]) => old.reach.programs.has(tool))
      .map(([, key]) => [key]),
    ...scripts.map((name) => ['scripts', name]),
    ...[...swapped, ...remapped].map(({ keys }) => keys),
    // A package can import itself by name, so it can stand in for a dependency of that name.
    ...(valueAt(before, ['devDependencies', textAt(after, ['name'])]) === undefined ? [] : [['name']]),
  ];
}

/** Whether a build script still starts every program that it did, and has gained nothing but more building. */
function stillOnlyBuilds(before: string, after: string): boolean {
  const programsOf = (script: string) =>
    (orUndefined(() => commandsIn(script, path.resolve('/'), {})) ?? []).map(({ program }) => program);
  const signsIn = (script: string) => script.match(BEYOND_BUILDING)?.length ?? 0;
  const programs = new Set(programsOf(after));
  return signsIn(after) <= signsIn(before) && programsOf(before).every((program) => programs.has(program));
}
