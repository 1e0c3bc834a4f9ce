import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { parseContract } from '../../src/contract/parse.ts';

const LONG_ECHO = 'echo "Checking that the fix for the pagination of the last page is in place"';
const LONG_NODE = 'node scripts/generate-fixtures.js --input test/data/raw --output out/a';
const GREP = 'grep -q fixed src/a.txt';

/** The ways to write the lines of one value. */
const below = (lines) => `verify:\n  ${lines.join('\n  ')}`;
const beside = (lines) => `verify: ${lines.join('\n  ')}`;
const listed = (lines) => `verify:\n  - ${lines.join('\n    ')}`;
const block = (lines) => `verify: >\n  ${lines.join('\n  ')}`;

function commandsOf(frontmatter) {
  const { checks } = parseContract(`---\n${frontmatter}\n---\n# Title\n`, 'p__t__d1.pending.md');
  return checks.map(({ command }) => command);
}

function expectRefused(lines, forms) {
  for (const form of forms) expect(() => commandsOf(form(lines)), form(lines)).toThrow(/would be joined/);
}

function expectJoined(lines, forms) {
  for (const form of forms) expect(commandsOf(form(lines))).toEqual([lines.join(' ')]);
}

test.for([
  ['echo checking the fix is in', GREP],
  ['echo all done!', GREP],
  ['echo ==>', GREP],
  ["echo let's check", GREP, "echo that's all"],
  ['echo what to do', 'mytool'],
  ['npm ci && echo and then', 'mytool'],
  [LONG_ECHO, './scripts/check.sh'],
  [LONG_ECHO, 'CI=1 npm test'],
  [LONG_ECHO, 'mytool check'],
  [LONG_NODE, 'playwright test'],
  [LONG_NODE, './scripts/check.sh'],
  ['node --version', 'ava'],
  ['pwd', 'ava'],
  ['ls', './scripts/check'],
  ['node scripts/build.js --prod', 'playwright test'],
  ['node build.js', '$PYTHON -m pytest'],
  ['node build.js', 'K8S_ENV=test npm test'],
  ['node build.js', 'test 1 -eq 2'],
  ['npm run build', 'npm test'],
  ['xvfb-run -a npm test', 'timeout 60 npm run lint'],
  ['test -f src/a.txt', GREP],
  ['npx mytool', 'npx tsc'],
  ['uv run pytest', 'ruff check'],
  ['./build', 'npm test'],
  ['date', 'npm test'],
  ['nvm use', 'npm test'],
  ['npx rimraf dist', 'npm test'],
  ['npx prisma generate --schema prisma/schema.prisma --generator client --no-hints', 'npm test'],
  ['docker run --rm app npm run build', 'npm test'],
  ['set -e', 'mytool'],
  ['export CI=1', 'nyc mocha'],
  ['rm -rf dist', 'mytool check'],
  ['source venv/bin/activate', 'coverage run -m pytest'],
  ['node --check src/a.js', './check'],
  ['node build.js', 'scripts/check'],
  ['npm run build', 'mytool check'],
  ['npx eslint src', 'check.sh'],
])('%s is never joined to %s', (lines) => expectRefused(lines, [below, beside, listed, block]));

test.for([
  ['go test', './internal/parser', './cmd/tool'],
  ['npx vitest run', 'packages/core'],
  ['npx eslint', 'packages/core'],
  ['npx playwright test', '--project chromium', 'e2e'],
  ['xvfb-run -a', 'npm test'],
  ['conda run -n env', 'pytest'],
  ['npx c8 --check-coverage', 'node --test'],
  ['node build.js', 'tests/run.py'],
  ['docker compose run --rm', 'app', 'npm test'],
  ['pnpm --filter core', 'test'],
  ['python -m', 'pytest'],
  ['git --no-pager', 'diff --exit-code'],
  ['shellcheck a.sh', 'b.sh'],
  ['make all', 'CC=gcc test'],
  ['node --import', 'tsx', '--test'],
  ['npx jest --env', 'node'],
  ['node --test --test-reporter', 'tap'],
  ['node build.js --mode', 'production'],
  ['timeout 60 npx nyc', 'mocha'],
  ['go test', './parser'],
])('%s is joined to %s only in a > block', (lines) => {
  expectJoined(lines, [block]);
  expectRefused(lines, [below, beside, listed]);
});

test.for([
  ['echo checking &&', GREP],
  ['echo checking', `&& ${GREP}`],
  ['echo fixed >', 'out.txt'],
  ['echo "one', 'two" | grep two'],
  ['npm test', '--coverage'],
  ['npx eslint', 'src/a.js', 'src/b.js'],
  ['pytest -q', 'tests/test_a.py'],
  ['CI=1', 'npm test'],
  ['if true; then', 'npm test;', 'fi'],
  ['for name in', 'a b; do', 'test -f $name; done'],
])('%s is always joined to %s', (lines) => expectJoined(lines, [below, beside, listed, block]));

test('a value that starts below its key was not wrapped by a library, however long its lines are', () => {
  expectRefused([`${LONG_NODE}/b/c/d`, 'mytool check'], [below]);
});

test('a command is kept wherever a YAML library wraps it', () => {
  const tail =
    'test ./a/b tests/c.py && cd web && CI=1 npx c8 node --test && python -m pytest -k "a or b" && echo done';

  for (let length = 1; length < 80; length++) {
    const command = `go vet ${'x'.repeat(length)} ${tail}`;
    for (const defaultStringType of ['PLAIN', 'QUOTE_SINGLE', 'QUOTE_DOUBLE', 'BLOCK_FOLDED']) {
      for (const verify of [command, [command], [{ command }]]) {
        expect(commandsOf(stringify({ verify }, { defaultStringType, defaultKeyType: 'PLAIN' }))).toEqual([command]);
      }
    }
  }
});
