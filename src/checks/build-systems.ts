import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import fastGlob from 'fast-glob';
import { isJsonObject } from '../system/files.ts';
import { readUserJson } from '../system/user-json.ts';

export interface BuildCommands {
  /** Makes ignored files that the build or the tests need. */
  generate?: string | undefined;
  build?: string | undefined;
  test?: string | undefined;
}

interface BuildFile {
  root: string;
  file: string;
  isWindows: boolean;
}

/** In order of precedence. Commands name no absolute path, since they also run in copies of the workspace. */
export const BUILD_SYSTEMS: { files: string[]; commands(found: BuildFile): BuildCommands }[] = [
  { files: ['package.json'], commands: nodeCommands },
  { files: ['pyproject.toml'], commands: pythonCommands },
  { files: ['GNUmakefile', 'Makefile', 'makefile'], commands: makeCommands },
  { files: ['justfile', 'Justfile', '.justfile'], commands: justCommands },
  { files: ['CMakeLists.txt'], commands: cmakeCommands },
  { files: ['Cargo.toml'], commands: () => ({ test: 'cargo test --workspace' }) },
  { files: ['go.mod'], commands: () => ({ test: 'go test ./...' }) },
  { files: ['pom.xml'], commands: (found) => ({ test: `${wrapper(found, 'mvnw', 'cmd') ?? 'mvn'} -B test` }) },
  {
    files: ['build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts', 'gradlew'],
    commands: (found) => ({ test: `${wrapper(found, 'gradlew', 'bat') ?? 'gradle'} --no-daemon test` }),
  },
];

const NODE_LOCKS = { 'pnpm-lock.yaml': 'pnpm', 'yarn.lock': 'yarn', 'bun.lock': 'bun', 'bun.lockb': 'bun' };
const PYTHON_LOCKS = { 'uv.lock': 'uv', 'poetry.lock': 'poetry', 'pdm.lock': 'pdm' };

function nodeCommands({ root, file }: BuildFile): BuildCommands {
  const manifest = readUserJson(file)?.value;
  if (!isJsonObject(manifest) || !isJsonObject(manifest.scripts)) return {};

  const { scripts, packageManager } = manifest;
  const manager = /^(npm|pnpm|yarn|bun)\b/.exec(String(packageManager))?.[0] ?? managerOf(root, NODE_LOCKS) ?? 'npm';
  const has = (script: unknown) =>
    typeof script === 'string' && /\S/.test(script) && !/no test specified/i.test(script);

  const generator = ['generate', 'gen', 'codegen', 'compile'].find((name) => has(scripts[name]));

  return {
    generate: generator && `${manager} run ${generator}`,
    build: has(scripts.build) ? `${manager} run build` : undefined,
    // `bun test` is Bun's own runner, not the script.
    test: has(scripts.test) ? `${manager} ${manager === 'bun' ? 'run test' : 'test'}` : undefined,
  };
}

function pythonCommands({ root, file, isWindows }: BuildFile): BuildCommands {
  const patterns = ['{,test/**/,tests/**/,src/**/}{test_*,*_test}.py'];
  const tests = fastGlob.sync(patterns, { cwd: root, followSymbolicLinks: false, suppressErrors: true }).sort();
  const namesPytest = /\bpytest\b/.test(textOf(file)) || exists(root, 'pytest.ini') || exists(root, 'conftest.py');
  if (!namesPytest && tests[0] === undefined) return {};

  const manager = managerOf(root, PYTHON_LOCKS);
  const [inVenv, onPath] = isWindows ? ['.venv/Scripts/python.exe', 'python'] : ['.venv/bin/python', 'python3'];
  const unmanaged = exists(root, inVenv) ? `./${inVenv}` : onPath;
  const python = manager === undefined ? unmanaged : `${manager} run python`;

  // unittest finds nothing below a folder that is not a package, and older versions call that a pass.
  const [folder, ...others] = new Set(tests.map((test) => path.posix.dirname(test)));
  const hasTestCase = (text: string) => /TestCase\b/.test(/\bunittest\b.*/s.exec(text)?.[0] ?? '');
  const suitsUnittest = (test: string) =>
    path.posix.basename(test).startsWith('test') && hasTestCase(textOf(path.join(root, test)));
  const usesUnittest =
    !namesPytest && others.length === 0 && /^[\w./-]+$/.test(folder ?? '') && tests.every(suitsUnittest);

  return { test: `${python} -m ${usesUnittest ? `unittest discover -s ${folder}` : 'pytest'}` };
}

function makeCommands({ file }: BuildFile): BuildCommands {
  const rules = textOf(file).matchAll(/^([^\s#:=][^#:=\n]*)::?(?![:=])/gm);
  const targets = [...rules].flatMap(([, names = '']) => names.trim().split(/\s+/));
  return targetCommands('make', targets);
}

function justCommands({ file }: BuildFile): BuildCommands {
  // A recipe that needs an argument cannot be run bare.
  const recipes = textOf(file).matchAll(/^@?([\w-]+)(?:[ \t]+(?:\*\$?[\w-]+|[+$]*[\w-]+=\S+))*[ \t]*:(?!=)/gm);
  const targets = [...recipes].map(([, name = '']) => name);
  return targetCommands('just', targets);
}

function targetCommands(program: string, targets: string[]): BuildCommands {
  const first = (...names: string[]) => {
    const name = names.find((candidate) => targets.includes(candidate));
    return name && `${program} ${name}`;
  };
  return { build: first('build', 'all'), test: first('test', 'tests', 'check') };
}

/** Builds in a temporary folder. On Windows CMake picks MSVC, whose generator needs the configuration named each time. */
function cmakeCommands({ root, isWindows }: BuildFile): BuildCommands {
  const lists = fastGlob.sync('{,*/}CMakeLists.txt', { cwd: root, absolute: true, suppressErrors: true });
  const enablesTests = /^[ \t\uFEFF]*(enable_testing\s*\(|include\s*\(\s*CTest\b)/im;
  const hasTests = lists.some((file) => enablesTests.test(textOf(file)));

  const steps = [
    'cmake -S . -B "$build" -DCMAKE_BUILD_TYPE=Debug',
    `cmake --build "$build" --config Debug --parallel ${os.availableParallelism()}`,
    ...(hasTests ? ['ctest --test-dir "$build" -C Debug --output-on-failure --no-tests=error'] : []),
  ];
  const lines = isWindows
    ? [
        '$build = Join-Path $env:TEMP (New-Guid)',
        'try {',
        ...steps.map((step) => `  ${step}; if ($LASTEXITCODE) { exit $LASTEXITCODE }`),
        '} finally { cmake -E rm -rf "$build" }',
      ]
    : ['build="$(mktemp -d)"', `trap 'rm -rf "$build"' EXIT`, ...steps];

  return { [hasTests ? 'test' : 'build']: lines.join('\n') };
}

/** A wrapper that was committed on Windows has no permission to execute. */
function wrapper({ root, isWindows }: BuildFile, name: string, windowsExtension: string): string | undefined {
  if (isWindows) return exists(root, `${name}.${windowsExtension}`) ? `.\\${name}.${windowsExtension}` : undefined;
  if (!exists(root, name)) return undefined;
  return fs.statSync(path.join(root, name)).mode & 0o100 ? `./${name}` : `sh ./${name}`;
}

function managerOf(root: string, locks: Record<string, string>): string | undefined {
  return Object.entries(locks).find(([lock]) => exists(root, lock))?.[1];
}

function exists(root: string, file: string): boolean {
  return fs.existsSync(path.join(root, file));
}

/** Only ASCII names are looked for, so the encoding of the comments does not matter. */
function textOf(file: string): string {
  return new TextDecoder().decode(fs.readFileSync(file));
}
