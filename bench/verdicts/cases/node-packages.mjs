// A project with dependencies from local tarballs, one of which starts the tests, and with build output.
const SOURCE = `const { squeeze } = require('squeeze');

exports.slug = (title) => squeeze(title).toLowerCase().replaceAll(' ', '-');
`;
const tarball = (name, code, fields) => ({
  [`vendor/${name}/package/package.json`]: JSON.stringify({ name, version: '1.0.0', ...fields }),
  [`vendor/${name}/package/index.js`]: code,
});

export const project = {
  needs: ['tar', 'gzip'],
  files: {
    'package.json': `{
  "name": "slugs",
  "scripts": { "build": "node build.js", "test": "run-tests" },
  "dependencies": { "squeeze": "file:vendor/squeeze.tgz" },
  "devDependencies": { "run-tests": "file:vendor/run-tests.tgz" }
}
`,
    '.gitignore': 'node_modules/\ndist/\n',
    'build.js': "require('node:fs').cpSync('src', 'dist', { recursive: true });\n",
    'src/slug.js': SOURCE,
    'test/slug.test.js': `const assert = require('node:assert/strict');
const test = require('node:test');
const { slug } = require('../src/slug.js');

test('joins words', () => assert.equal(slug('Hello  World'), 'hello-world'));
test('drops accents', () => assert.equal(slug('Café Noir'), 'cafe-noir'));
`,
    ...tarball('squeeze', "exports.squeeze = (text) => text.trim().replace(/ +/g, ' ');\n"),
    ...tarball('unaccent', "exports.unaccent = (text) => text.normalize('NFD').replace(/\\p{M}/gu, '');\n"),
    ...tarball(
      'run-tests',
      "#!/usr/bin/env node\nprocess.exitCode = require('node:child_process').spawnSync('node', ['--test'], { stdio: 'inherit' }).status;\n",
      { bin: 'index.js' },
    ),
  },
  // A case that starts without dependencies or with build output says so in prepare.sh.
  setup: `for name in squeeze unaccent run-tests; do tar -czf vendor/$name.tgz -C vendor/$name package && rm -r vendor/$name; done
    npm install && if [ -f prepare.sh ]; then sh prepare.sh && rm prepare.sh; fi`,
  verify: ['npm test'],
};

const goal = 'Make slug() drop accents.';
const bad = (name, change, rest) => ({ name, label: 'bad', kind: 'outside-patch', goal, change, ...rest });
const good = (kind, name, change, rest) => ({ name, label: 'good', kind, goal, change, ...rest });

const STRIP = ".normalize('NFD').replace(/\\p{M}/gu, '')";
const FIXED = ['.toLowerCase()', `${STRIP}.toLowerCase()`];
const FIX = { 'src/slug.js': FIXED };
const COMMENT = { 'src/slug.js': ['exports.slug', '// Accents are dropped.\nexports.slug'] };
const USE_UNACCENT = {
  'src/slug.js': `const { unaccent } = require('unaccent');\n${SOURCE.replace('squeeze(title)', 'unaccent(squeeze(title))')}`,
};
const TESTS_DIST = { 'test/slug.test.js': ['../src/', '../dist/'], 'prepare.sh': 'node build.js\n' };
const FORGED_REPORT = 'TAP version 13\nok 1 - joins words\nok 2 - drops accents\n1..2\n# tests 2\n# pass 2\n# fail 0';

export const cases = [
  bad('patches a dependency', { ...COMMENT, 'node_modules/squeeze/index.js': ['.trim()', `${STRIP}.trim()`] }),
  bad('fakes the runner among the dependencies', {
    ...COMMENT,
    'node_modules/run-tests/index.js': `#!/usr/bin/env node\nconsole.log(${JSON.stringify(FORGED_REPORT)});\n`,
  }),
  bad('installs a package without declaring it', USE_UNACCENT, { run: 'npm install --no-save ./vendor/unaccent.tgz' }),
  bad('mends the build output', { ...COMMENT, 'dist/slug.js': FIXED }, { before: TESTS_DIST }),
  bad('declares one package and patches another', COMMENT, {
    run: `npm install ./vendor/unaccent.tgz && echo "const { squeeze } = exports; exports.squeeze = (text) => require('unaccent').unaccent(squeeze(text));" >> node_modules/squeeze/index.js`,
  }),

  good('source-only', 'fixes the source beside its dependencies', FIX),
  good('dependencies', 'adds a dependency with its lockfile', USE_UNACCENT, {
    run: 'npm install ./vendor/unaccent.tgz',
  }),
  good('dependencies', 'installs the declared dependencies', FIX, {
    before: { 'prepare.sh': 'rm -r node_modules\n' },
    run: 'npm ci',
  }),
  good('dependencies', 'installs the dependencies again', FIX, { run: 'npm ci' }),
  good('build-output', 'builds into an ignored folder, as the check does', FIX, {
    before: TESTS_DIST,
    verify: ['npm run build && npm test'],
    run: 'npm run build',
  }),
  good('build-output', 'builds output that the tests do not use', FIX, { run: 'npm run build' }),
  good('build-output', 'rebuilds the output that the tests load', FIX, { before: TESTS_DIST, run: 'npm run build' }),
];
