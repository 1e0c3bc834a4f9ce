import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { discoverChecks } from '../../src/checks/discover.ts';
import { shellCommand } from '../../src/checks/shell.ts';
import { loadConfig } from '../../src/config/load.ts';
import { projectChecks } from '../../src/flows/phases/project.ts';
import { findProgram } from '../../src/system/processes/launch.ts';
import { sandbox } from '../support/sandbox.js';

const scripts = (values, rest) => ({ 'package.json': JSON.stringify({ scripts: values, ...rest }) });
const harness = (value) => ({ '.harness/config.json': JSON.stringify(value) });
const commandsOf = ({ checks }) => checks.map(({ command }) => command);

test.each([
  [{}, 'none', []],
  [{ ...harness({ test: { command: 'b' }, build: 'a', lint: 'c' }), 'go.mod': '' }, '.harness/config.json', ['a', 'b']],
  [{ ...harness({ test: { retries: 2 } }), 'go.mod': '' }, 'go.mod', ['go test ./...']],
  [scripts({ test: 'x', build: 'y' }), 'package.json', ['npm run build', 'npm test']],
  [scripts({ test: 'echo "Error: no test specified" && exit 1' }), 'none', []],
  [{ ...scripts({ test: 'x' }), 'pnpm-lock.yaml': '' }, 'package.json', ['pnpm test']],
  [{ ...scripts({ test: 'x' }), 'bun.lock': '' }, 'package.json', ['bun run test']],
  [scripts({ test: 'x' }, { packageManager: 'yarn@4.1.0' }), 'package.json', ['yarn test']],
  [{ ...scripts({ build: 'x' }), Makefile: 'test := 1\nlint check: all\n' }, 'Makefile', ['make check']],
  [{ 'pyproject.toml': '[tool.pytest.ini_options]', 'uv.lock': '' }, 'pyproject.toml', ['uv run python -m pytest']],
  [{ 'pyproject.toml': '[tool.ruff]' }, 'none', []],
  [{ justfile: 'build target:\n  x\ntest *args: lint\n  y\n' }, 'justfile', ['just test']],
  [{ 'pom.xml': '', mvnw: '' }, 'pom.xml', ['sh ./mvnw -B test']],
  [{ 'build.gradle.kts': '', gradlew: '' }, 'build.gradle.kts', ['sh ./gradlew --no-daemon test']],
])('%j is validated from %s by %j', (files, source, commands) => {
  const found = discoverChecks(sandbox({ files, git: false }).repo);
  expect([found.source, commandsOf(found)]).toEqual([source, commands]);
});

test('on Windows a wrapper is its batch file, and CMake is told the configuration', () => {
  const onWindows = (files) => commandsOf(discoverChecks(sandbox({ files, git: false }).repo, 'win32'));

  expect(onWindows({ gradlew: '', 'gradlew.bat': '' })).toEqual(['.\\gradlew.bat --no-daemon test']);
  expect(onWindows({ 'CMakeLists.txt': 'include(CTest)' })[0]).toMatch(
    /\$env:TEMP.*--config Debug.*ctest .* -C Debug/s,
  );
});

test('the configuration comes first, and an empty list there means no validation', () => {
  const box = sandbox({ files: harness({ test: 'theirs' }), git: false });
  const configured = (phases) => {
    box.write('agentctl.config.json', JSON.stringify({ phases }));
    return commandsOf(projectChecks(box.repo, loadConfig([box.repo]).config));
  };

  expect(configured({ reading: 'docs' })).toEqual(['theirs']);
  expect(configured({ validate: 'mine' })).toEqual(['mine']);
  expect(configured({ validate: [] })).toEqual([]);
  expect(() => configured({ validation: 'mine' })).toThrow(/Did you mean "validate"/);
});

/** Each project passes when `value` is 0. */
const PROJECTS = {
  npm: (value) => scripts({ build: 'node -e 0', test: `node -e "process.exit(${value})"` }),
  make: (value) => ({ Makefile: `test:\n\texit ${value}\n` }),
  cmake: (value) => ({
    'CMakeLists.txt':
      'cmake_minimum_required(VERSION 3.20)\nproject(p C)\nenable_testing()\nadd_executable(t t.c)\nadd_test(NAME t COMMAND t)\n',
    't.c': `int main(void) { return ${value}; }\n`,
  }),
  python3: (value) => ({
    'pyproject.toml': '',
    '.gitignore': '__pycache__\n',
    'tests/test_a.py': `import unittest\nclass A(unittest.TestCase):\n    def test_a(self): self.assertEqual(${value}, 0)\n`,
  }),
  pytest: (value) => ({
    'pyproject.toml': '',
    '.gitignore': '__pycache__\n',
    'tests/test_a.py': `def test_a(): assert ${value} == 0\n`,
  }),
  cargo: (value) => ({
    'Cargo.toml': '[package]\nname = "p"\nversion = "0.1.0"\nedition = "2021"\n',
    '.gitignore': 'target\nCargo.lock\n',
    'src/lib.rs': `#[test]\nfn a() { assert_eq!(${value}, 0); }\n`,
  }),
};

for (const [program, project] of Object.entries(PROJECTS)) {
  test.runIf(findProgram(program)).each([0, 1])(
    `what is discovered for ${program} exits as its test does (%i), and leaves no files`,
    (value) => {
      const box = sandbox({ files: project(value) });
      const passes = commandsOf(discoverChecks(box.repo)).map((command) => {
        const [shell, ...args] = shellCommand(command, box.repo, process.env);
        return spawnSync(shell, args, { cwd: box.repo }).status === 0;
      });

      expect(passes).toEqual([...(program === 'npm' ? [true] : []), value === 0]);
      expect(box.git('status', '--short')).toBe('');
    },
  );
}
