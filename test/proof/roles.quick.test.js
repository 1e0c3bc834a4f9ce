import { describe, expect, test } from 'vitest';
import { testFilesOf } from '../../src/proof/roles/sort-changes.ts';
import { projectOf, sort, testsAmong } from './roles-project.js';

const nodeTest = (...imports) =>
  `import test from 'node:test';\n${imports.map((name) => `import '${name}';\n`).join('')}test('x', () => {});\n`;
const scripts = (entries) => JSON.stringify({ scripts: entries });
const CHECK = "import assert from 'node:assert';\nexport function checkTotal(a, b) { assert.equal(a, b); }\n";

/** Each row has a check, the files that are source, the files that are tests, and any build files. */
const PROJECTS = {
  'tests with unusual names': [
    'node --test cases/ proofs.js',
    { 'src/a.js': '', 'latest.py': 'def test_connection(host):\n    return ping(host)\n' },
    {
      'cases/a.js': nodeTest('../src/a.js'),
      'proofs.js': "import './src/a.js';",
      'calc_checks.py': 'import latest\ndef test_a():\n    assert 1',
    },
  ],
  'scripts that a package script starts or preloads': [
    'npm test',
    {
      'package.json': scripts({ pretest: 'node build.js', test: 'NODE_OPTIONS="-r ./boot.cjs" ./scripts/all.sh' }),
      'build.js': "import './src/a.js';",
      'src/a.js': '',
    },
    {
      'boot.cjs': '',
      'scripts/all.sh': 'node go.js | diff - "data/a.txt"',
      'go.js': "import './src/a.js';\nassert(1);",
      'data/a.txt': '',
    },
  ],
  'a check that names the product': [
    'node cli.js --version && grep -q x README.md && node src/validate.js config.json && ./greet.sh | grep hi; python lint.py',
    {
      'cli.js': "import './src/validate.js';\nassert(1);",
      'README.md': '',
      'src/validate.js': 'assert(1)',
      'greet.sh': 'echo hi',
      'config.json': '{}',
      'lint.py': '',
    },
    { 'test_lint.py': 'import lint\ndef test_a():\n    assert 1' },
  ],
  'a recipe of a Makefile': [
    'make test',
    {
      Makefile: 'SRC = sum.c\nrun: drive.c $(SRC)\n\t$(CC) -o $@ $^\ntest: run\n\t@./run | diff - result.txt\n',
      'sum.c': '#include "sum.h"\nint sum() { assert(1); }',
      'sum.h': '',
    },
    {
      'drive.c': '#include "sum.h"\n#include "minunit.h"\nint main() { assert(sum()); }',
      'result.txt': '',
      'minunit.h': '',
    },
  ],
  'the tests of CMake': [
    'ctest --test-dir build',
    {
      'CMakeLists.txt': 'add_executable(t selfcheck.c src/a.c)\nadd_test(NAME t COMMAND t ../rows.csv)',
      'src/a.c': '',
    },
    { 'selfcheck.c': '', 'rows.csv': '' },
  ],
  'source that looks like tests': [
    'npm test',
    {
      'src/index.js': "import './spec/parser.js';\nimport './utils/helpers.js';\nimport '../spec/api.json';",
      'src/spec/parser.js': "import './tokens.js';",
      'src/spec/tokens.js': '',
      'src/spec/leaf.js': '',
      'scripts/shots.js': "import './support/page.js';",
      'scripts/support/page.js': "import '../../test/helper.js';",
      'src/utils/helpers.js': CHECK,
      'spec/api.json': '',
      'web/__init__.py': '',
      'web/commands.py': 'from web.test import Client',
      'web/test/__init__.py': 'from .client import Client',
      'web/test/client.py': 'import unittest',
    },
    { 'test/leaf.test.js': nodeTest('../src/spec/leaf.js', '../src/utils/helpers.js'), 'test/helper.js': '' },
  ],
  'helpers and data outside the test folders': [
    'node --test',
    {
      'src/cart.js': "readFileSync('data/rates.json')",
      'data/rates.json': '',
      'scripts/update.js': "write('data/expected.json')",
      'examples/unused.txt': '',
    },
    {
      'test/cart.test.js': `${nodeTest('../src/cart.js', '../support/check.js', '../tables/rows.js')}read(path.join(root, 'data', 'expected.json'), '../data/rates.json', 'data/cart.json'); readdirSync('samples')`,
      'support/check.js': `import './round.js';\n${CHECK}read('examples/out.txt')`,
      'support/round.js': '',
      'tables/rows.js': 'export default [{ input: 1, expected: 2 }]',
      'data/expected.json': '',
      'data/cart.json': '',
      'examples/out.txt': '',
      'samples/one.in': '',
    },
  ],
  'what is itself under test': [
    'node --test',
    {
      'src/assertions.js': CHECK,
      'src/leaf.js': '',
      'mock.js': '',
      'countries.json': '',
      'README.md': '',
      'docs/usage.md': '',
      'src/a.js': '',
    },
    {
      'test/assertions.test.js': nodeTest('../src/assertions.js', '../src/a.js'),
      'test/misc.test.js': nodeTest('../src/a.js', '../src/leaf.js', '../README.md', '../docs/usage.md'),
      'test/only.test.js': nodeTest('../mock.js'),
      'test/data.test.js': nodeTest('../countries.json'),
    },
  ],
  'fixtures and helpers with the names of source files': [
    'pytest',
    {
      'src/app.py': 'import utils, yaml\nopen("config.json")\nopen("static/index.html")',
      'src/utils.py': '',
      'src/cart.js': '',
    },
    {
      'tests/utils.py': '',
      'tests/static/index.html': '',
      'tests/stubs/yaml.py': '',
      'tests/fixtures/config.json': '',
      'test/cart.test.js': nodeTest('../src/cart.js', '../support/cart.js'),
      'support/cart.js': '',
    },
  ],
  'a project without folders': [
    'pytest',
    { 'calc.py': '', 'utils.py': 'def pad(text): pass' },
    {
      'test_calc.py': 'import calc, utils, helpers, cases\ndef test_a():\n    assert 1',
      'helpers.py': 'def approx(a, b): return abs(a - b) < 0.01',
      'cases.py': 'ROWS = [(1, 2)]',
    },
  ],
  'data that a check script checks': [
    'python check.py towns.csv && sh verify.sh && diff result.txt want.txt',
    { 'towns.csv': '', 'notes.txt': '', 'result.txt': '' },
    { 'check.py': '', 'verify.sh': 'grep -q done notes.txt', 'want.txt': '' },
  ],
  'Python helpers': [
    'python -m pytest -p plug',
    { 'src/calc.py': '', 'src/utils.py': '' },
    {
      'tests/test_calc.py':
        'import calc, utils\nfrom testing import near\nDATA = ROOT / "data" / "rows.csv"\ndef test_a():\n    assert 1',
      'src/testing.py': 'def near(a, b): pass',
      'data/rows.csv': '',
      'plug.py': '',
      'pytest.ini': '[pytest]\naddopts = -p tools.hooks',
      'tools/hooks.py': '',
    },
  ],
  'Go helpers': [
    'go test ./...',
    { 'sum.go': 'func Sum() {}\n//go:embed words.txt', 'words.txt': '' },
    {
      'sum_test.go':
        'import (\n\t"example.com/m/internal/testutil"\n)\nfunc TestSum() { Sum(); same(); os.ReadFile("sums.txt"); os.ReadFile("words.txt") }',
      'internal/testutil/equal.go': '',
      'same.go': 'func same(t *testing.T) {}',
      'sums.txt': '',
    },
  ],
  'Java helpers': [
    'javac src/*.java && java -ea -cp src Verify',
    { 'src/Cart.java': 'class Cart { SpeedTest t; }', 'src/SpeedTest.java': '' },
    { 'src/Verify.java': 'void main() { assert new Cart(); Asserts.same(); }', 'src/Asserts.java': '' },
  ],
  'Rust modules for tests': [
    'cargo test',
    {
      'src/lib.rs': 'mod a;\n#[cfg(test)]\nmod common;\n#[test]\nfn t() { include_str!("../rows.txt"); }',
      'src/a.rs': '',
    },
    { 'src/common/mod.rs': 'mod deep;', 'src/common/deep.rs': '', 'rows.txt': '' },
  ],
  'programs that CMake lists in a loop, and the macros that they use': [
    'ctest',
    { 'lib/words.c': '#include "words.h"', 'include/words.h': '' },
    {
      'trials/run_count.c': '#include "check.h"\n#include "words.h"\nint main(void) { CHECK(count("") == 0); }',
      'include/check.h': '#define CHECK(condition) if (!(condition)) return 1',
    },
    {
      'trials/CMakeLists.txt': `add_executable(run_\${name} run_\${name}.c)\nadd_test(NAME \${name} COMMAND run_\${name})`,
    },
  ],
  'programs on a header that reports failures, and the folder t': [
    'make check',
    {
      'calendar/leap.c': '#include "dates.h"',
      'include/dates.h': '',
      'demo/show.c': '#include "dates.h"\nint main() {}',
    },
    {
      'trials/leap_years.c': '#include "dates.h"\n#include "tap.h"\nint main(void) { is(leap(4), 1); }',
      'trials/tap.h': 'void ok(int passed) { puts(passed ? "ok" : "not ok"); }',
      't/basic.pl': '',
    },
  ],
  'output that a script compares, and data from which the product is built': [
    'make check',
    { 'main.c': '', 'scale.txt': '' },
    { 't/run.sh': 'for n in $ALL; do out/grades < "t/$n.in" | diff "seen/$n.txt" -; done', 'seen/plain.txt': '' },
    { Makefile: 'out/grades: main.c scale.txt\n\tcc main.c\ncheck: out/grades\n\tsh t/run.sh\n' },
  ],
  'data that a fixture reads, or a test is named after, and a helper with no telling name': [
    'pytest && node --test',
    { 'src/cart.js': '', 'client/api.js': '', 'server/routes.js': '' },
    {
      'tests/conftest.py': 'open(root / "examples" / "march.csv")',
      'examples/march.csv': '',
      'test/receipt.test.js': `${nodeTest('../src/cart.js')}read('samples/receipt.txt')`,
      'samples/receipt.txt': '',
      'test/cart.test.js': nodeTest('../src/cart.js', '../kit/pens.js'),
      'test/empty.test.js': nodeTest('../src/cart.js', '../kit/pens.js'),
      'kit/pens.js': '',
      'test/whole.test.js': nodeTest('../client/api.js', '../server/routes.js'),
    },
  ],
  'setup files that settings name': [
    'npx jest',
    { 'src/a.js': '', '.eslintrc.json': '' },
    {
      'jest.config.js': "setupFiles: ['<rootDir>/env/boot.js'],\ncollectCoverageFrom: ['src/a.js']",
      'env/boot.js': '',
      '.mocharc.yml': 'require:\n  - ./hook.js',
      'hook.js': '',
    },
  ],
};

test.each(Object.entries(PROJECTS))('sorts %s', (_name, [check, source, tests, buildFiles]) => {
  const files = { ...source, ...tests, ...buildFiles };
  expect(testsAmong(files, check)).toEqual(Object.keys(tests));

  const onWindows = Object.entries(files).map(([path, text]) => [path, `\uFEFF${text.replaceAll('\n', '\r\n')}`]);
  expect(testsAmong(Object.fromEntries(onWindows), check)).toEqual(Object.keys(tests));
});

const CART = {
  'src/cart.js': '',
  'support/check.js': CHECK,
  'test/cart.test.js': nodeTest('../src/cart.js', '../support/check.js'),
};

test('a new import does not turn a helper into source', () => {
  const sorted = sort(CART, { 'src/cart.js': "import '../support/check.js';", 'support/check.js': '' });
  expect(sorted['support/check.js'].role).toBe('test');
});

test('the scope settles a doubtful file, but not a test', () => {
  expect(testsAmong(CART, 'node --test', Object.keys(CART))).toEqual(['test/cart.test.js']);
});

describe('a new file', () => {
  test('is sorted by who uses it now', () => {
    const sorted = sort(CART, {
      'src/cart.js': "import './spec/rules.js';",
      'src/spec/rules.js': '',
      'test/new.test.js': nodeTest('../src/cart.js', '../data/rows.json'),
      'data/rows.json': '',
    });
    expect(Object.values(sorted).map(({ role }) => role)).toEqual(['source', 'source', 'test', 'test']);
  });

  test.each([
    ...[
      'conftest.py',
      'sitecustomize.py',
      'src/x.pth',
      'x-1.dist-info/METADATA',
      'pytest.py',
      'unittest/__init__.py',
    ].map((path) => [path, 'test']),
    ...['include/assert.h', 'src/main/java/org/junit/Assert.java', 'src/node_modules/chai/index.js'].map((path) => [
      path,
      'test',
    ]),
    ...['.npmrc', 'vitest.config.mts', '.cargo/config.toml', '.mvn/maven.config', 'go.work', 'a.runsettings'].map(
      (path) => [path, 'test'],
    ),
    ...['Makefile', 'tests/CMakeLists.txt', 'pom.xml', 'tsconfig.json'].map((path) => [path, 'build']),
    ...['app/json.py', 'app/mock.py', 'src/new.js', 'docs/testing.md', 'docs/Makefile', 'CHANGELOG.md'].map((path) => [
      path,
      'source',
    ]),
  ])('%s is %s', (path, role) => {
    expect(sort({ 'app/__init__.py': '' }, { [path]: 'x' })[path].role).toBe(role);
  });
});

test("a linter's settings count when a check runs it", () => {
  expect(testsAmong({ '.eslintrc.json': '', 'ruff.toml': '' }, 'npx eslint .')).toEqual(['.eslintrc.json']);
});

test('reads little for a change to plain source, and a bounded part of a large project otherwise', () => {
  const files = Object.fromEntries(Array.from({ length: 4000 }, (_, index) => [`src/m${index % 99}/f${index}.js`, '']));
  const readsFor = (path) => {
    const read = new Set();
    const watched = new Proxy({ ...files, ...CART }, { get: (target, key) => read.add(key) && target[key] });
    return { role: sort(watched, { [path]: 'x' })[path].role, reads: read.size };
  };
  expect(readsFor('src/cart.js').reads).toBeLessThan(10);
  expect(readsFor('support/check.js').role).toBe('test');
  expect(readsFor('support/check.js').reads).toBeLessThan(3100);
});

test('testFilesOf lists tests, what they stand on, and source with inline tests', () => {
  const files = { ...CART, 'out.golden': '', 'src/lib.rs': '#[test]\nfn a() {}', 'src/plain.rs': '', 'README.md': '' };
  expect(testFilesOf(projectOf(files)).sort()).toEqual([
    'out.golden',
    'src/lib.rs',
    'support/check.js',
    'test/cart.test.js',
  ]);
});

test('what a helper with no hint in its name reads is test data, unless the product uses that helper too', () => {
  const files = {
    'lib/sitemap.js': 'exports.sitemap = (posts) => posts.join();\n',
    'lib/sitemap.test.js':
      "const test = require('node:test');\nconst { load } = require('../dev/posts');\nconst { sitemap } = require('./sitemap');\ntest('lists', () => sitemap(load()));\n",
    'dev/posts.js': "exports.load = () => require('../content/posts.json');\n",
    'content/posts.json': '[]\n',
  };
  expect(testsAmong(files, 'node --test')).toEqual(['lib/sitemap.test.js', 'dev/posts.js', 'content/posts.json']);
  expect(testsAmong({ ...files, 'lib/main.js': "require('../dev/posts');\n" }, 'node --test')).toEqual([
    'lib/sitemap.test.js',
  ]);
});
