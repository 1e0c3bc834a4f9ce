/* Splits the manifests that hold both the product's settings and the runner's. */
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { stringify } from 'smol-toml';
import { unique } from '../../system/collections.ts';
import type { TextChange } from '../text-change.ts';
import { TEST_PACKAGE } from './hints.ts';
import { type InlineTestFinder, splitInlineTests } from './inline-tests.ts';
import { packageTestKeys } from './package-json.ts';
import type { Role } from './project.ts';
import type { ProjectState } from './project-state.ts';
import {
  isTable,
  type KeyPath,
  parseJsonTable,
  parseTomlTable,
  type Table,
  tableAt,
  valueAt,
  withValueFrom,
} from './tables.ts';

interface Format {
  parse(text: string): Table | undefined;
  print(table: Table): string;
  /** The keys that belong to the tests, whether or not they have changed. */
  testKeys(before: Table, after: Table, file: string, old: ProjectState): KeyPath[];
  /** Tables whose new entries are source, but which new tests may need in order to run on the old code. */
  neededByTests: KeyPath[];
}

const PYTHON_CHECKERS = ['mypy', 'pyright', 'ruff', 'pylint', 'flake8', 'black'];
const GO_TEST_MODULE = /testify|go-cmp|gotest\.tools|gomega|ginkgo|quicktest|matryer\/is|check\.v1|assert/;
const keyPaths = (...keys: string[]): KeyPath[] => keys.map((key) => key.split('.'));

const FORMATS = new Map<string, Format>([
  [
    'package.json',
    {
      parse: parseJsonTable,
      print: (table) => `${JSON.stringify(table, null, 2)}\n`,
      testKeys: packageTestKeys,
      neededByTests: keyPaths('scripts', 'devDependencies'),
    },
  ],
  ['pyproject.toml', { parse: parseTomlTable, print: printToml, testKeys: pythonTestKeys, neededByTests: [] }],
  [
    'Cargo.toml',
    { parse: parseCargo, print: printCargo, testKeys: cargoTestKeys, neededByTests: keyPaths('dev-dependencies') },
  ],
]);

/** Null for a file that is no such manifest. */
export function splitManifest(change: TextChange, old: ProjectState): Role | null {
  const name = path.posix.basename(change.path);
  const format = FORMATS.get(name);
  if (format !== undefined) return splitTables(change, format, old);

  const find = name === 'setup.cfg' ? setupSections(old) : name === 'go.mod' ? findGoReplacements : null;
  if (find === null) return null;
  const role = splitInlineTests(change.before ?? '', change.after ?? '', find);
  return role.role === 'mixed' && change.after === null ? { role: 'test' } : role;
}

function splitTables(change: TextChange, format: Format, old: ProjectState): Role {
  const before = change.before === null ? {} : format.parse(change.before);
  // There are no old settings to put back, and mending the file may be the task.
  if (before === undefined) return { role: 'source' };

  const after = format.parse(change.after ?? '') ?? {};
  const changed = format
    .testKeys(before, after, change.path, old)
    .filter((keys) => !isSame(valueAt(before, keys), valueAt(after, keys)));
  if (changed.length === 0) return { role: 'source' };

  const withKeysOf = (base: Table, donor: Table, keys: KeyPath[]) =>
    keys.reduce((table, key) => withValueFrom(table, donor, key), base);
  const withOldTests = withKeysOf(after, before, changed);
  if (Object.keys(after).length === 0 || isSame(withOldTests, before)) return { role: 'test' };

  const added = format.neededByTests
    .flatMap((keys) => Object.keys(tableAt(after, keys)).map((name) => [...keys, name]))
    .filter((keys) => valueAt(before, keys) === undefined);
  return {
    role: 'mixed',
    withOldTests: format.print(withOldTests),
    withOldCode: format.print(withKeysOf(before, after, [...changed, ...added])),
  };
}

/** The TOML parser's tables have no prototype, and the copies made of them have one. */
function isSame(one: unknown, other: unknown): boolean {
  return isDeepStrictEqual(structuredClone(one), structuredClone(other));
}

function printToml(table: Table): string {
  return `${stringify(table).trimEnd()}\n`;
}

function pythonTestKeys(before: Table, after: Table, _file: string, { reach }: ProjectState): KeyPath[] {
  const sources = ['tool', 'uv', 'sources'];
  return [
    ...keyPaths('tool.pytest', 'tool.tox', 'tool.coverage', 'tool.hatch.envs', 'tool.pdm.scripts', 'tool.poe'),
    ...keyPaths('project.entry-points.pytest11', 'tool.poetry.plugins.pytest11', 'project.scripts.pytest'),
    ...PYTHON_CHECKERS.filter((tool) => reach.programs.has(tool)).map((tool) => ['tool', tool]),
    ...namesAt(sources, before, after)
      .filter((name) => /^(?:pytest|pluggy)/.test(name))
      .map((name) => [...sources, name]),
  ];
}

function cargoTestKeys(before: Table, after: Table): KeyPath[] {
  const targets = [['lib'], ...namesAt(['bin'], before, after).map((name) => ['bin', name])];
  const forTests = namesAt(['dev-dependencies'], before).filter(
    (name) => valueAt(before, ['dependencies', name]) === undefined,
  );
  const isRedirected = (name: string) =>
    ['path', 'git', 'package'].some((key) => {
      const [was, is] = [before, after].map((table) => valueAt(table, ['dev-dependencies', name, key]));
      return is !== undefined && is !== was;
    });

  return [
    ...keyPaths('test', 'package.autotests', 'profile.test'),
    // A binary that the work adds or removes takes its settings with it.
    ...targets
      .filter((target) => target[0] === 'lib' || valueAt(after, target) !== undefined)
      .flatMap((target) => ['test', 'doctest', 'harness'].map((key) => [...target, key])),
    ...forTests.filter(isRedirected).map((name) => ['dev-dependencies', name]),
    ...unique([...forTests, ...namesAt(['patch', 'crates-io'], after).filter((name) => TEST_PACKAGE.test(name))]).map(
      (name) => ['patch', 'crates-io', name],
    ),
  ];
}

function namesAt(keys: KeyPath, ...tables: Table[]): string[] {
  return unique(tables.flatMap((table) => Object.keys(tableAt(table, keys))));
}

/** With `[[bin]]` as a table by name, so that a key path can reach into it. */
function parseCargo(text: string): Table | undefined {
  const table = parseTomlTable(text);
  if (!Array.isArray(table?.bin)) return table;
  return { ...table, bin: Object.fromEntries(table.bin.map((target: unknown) => [valueAt(target, ['name']), target])) };
}

function printCargo(table: Table): string {
  if (!isTable(table.bin)) return printToml(table);
  return printToml({ ...table, bin: Object.values(table.bin).filter((target) => valueAt(target, ['name'])) });
}

function setupSections({ reach }: ProjectState): InlineTestFinder {
  const isForTests = (section: string) =>
    /^(?:tool:pytest|pytest|tox:|testenv|coverage:|nosetests)/.test(section) ||
    PYTHON_CHECKERS.some((tool) => section.startsWith(tool) && reach.programs.has(tool));

  return (text) => {
    const places = new Map([['end', text.length]]);
    const tests = [...text.matchAll(/^\uFEFF?\[([^\]\n]*)\].*(?:\r?\n(?!\[).*)*\r?\n?/gm)].flatMap(
      ({ 0: whole, 1: key = '', index }) => {
        if (isForTests(key)) return [{ start: index, end: index + whole.length, key, place: 'end' }];
        const plugins = /^pytest11\b.*(?:\r?\n[ \t].*)*/m.exec(whole);
        places.set(key, index + whole.length);
        return plugins
          ? [
              {
                start: index + plugins.index,
                end: index + plugins.index + plugins[0].length,
                key: 'pytest11',
                place: key,
              },
            ]
          : [];
      },
    );
    return { tests, places };
  };
}

/** A line in a `replace ( … )` block has no keyword of its own, so it can only go back into a block. */
const findGoReplacements: InlineTestFinder = (text) => {
  const tests = [...text.matchAll(/^(replace)?[ \t]+(\S+) (?:\S+ )?=>.*/gm)]
    .filter(([, , module = '']) => GO_TEST_MODULE.test(module))
    .map(({ 0: line, 1: keyword = 'block', 2: module, index }) => ({
      start: index,
      end: index + line.length,
      key: `${keyword} ${module}`,
      place: keyword,
    }));
  const block = /^replace \(\r?\n/m.exec(text);
  const places = new Map([['replace', text.length]]);
  if (block) places.set('block', block.index + block[0].length);
  return { tests, places };
};
