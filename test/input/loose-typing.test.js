import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { codesOf, sandbox } from '../support/sandbox.js';

const BODY = '# Title\n\n## Context Boundaries\nRead src.\n';
const FILES = [
  'src/a.txt',
  'src/b.txt',
  'src/my-file.txt',
  'lib/deep/c.ts',
  'my docs/a.md',
  '“odd”',
  'lib/x–y',
  'lib/x-y',
];

const project = () => sandbox({ files: Object.fromEntries(FILES.map((file) => [file, 'broken\n'])) });

/** Each text is the frontmatter, from line 2, unless it starts with a heading. */
function writeContracts(box, texts) {
  return texts.map((text, index) => {
    const file = path.join(box.contracts, `p__t${index}__d1.pending.md`);
    box.write(file, text.startsWith('#') ? text : `---\n${text}\n---\n${BODY}`);
    return file;
  });
}

/** By each text, what `pick` takes from the contract as agentctl reads it. */
async function readAs(box, texts, pick) {
  const files = writeContracts(box, texts);
  const { code, stdout } = await box.cli(['dispatch', ...files, '--dry-run', '--json']);
  expect(code, stdout).toBe(0);

  const previews = stdout.trim().split('\n');
  return Object.fromEntries(texts.map((text, index) => [text, pick(JSON.parse(previews[index]))]));
}

describe('a contract', () => {
  const REFUSED = [
    ['verify:\n  echo checking\n  grep -q fixed src/a.txt', 4, /joined to the line before/],
    ['verify: echo checking\n  mytool check', 3, /joined/],
    ['verify: >\n  npm test --silent\n  flake8 src', 4, /joined/],
    ['verify: >-\n  # unit\n  npm test', 4, /joined/],
    ['verify: >\n  npm test\n    --coverage', 4, /indented further/],
    ['verify: "npm test\n  npm run lint"', 3, /joined/],
    ["verify: 'npm test\n  ./check'", 3, /joined/],
    ['verify:\n  - npm test\n    - npm run lint', 4, /joined/],
    ['verify:\n  - npm test\n    -npm run lint', 4, /joined/],
    ['verify:\n  - npm test \\\n    --all', 4, /joined/],
    ['verify:\n  - command: npm test\n      scripts/lint.sh', 4, /joined/],
    ['verify: [npm test\n  npm run lint]', 3, /joined/],
    ['verify:\n  -npm test', 3, /with the space/],
    ['verify: |\n  - npm test\n  - npm run lint', 2, /list mark/],
    ['verify: |\n  echo a \\ \n  true', 2, /a space follows/],
    ['verify:\n  npx vitest run\n  npx tsc', 4, /joined/],
    ['verify:\n  CI=1 mytool\n  grep -q a b', 4, /joined/],
    ['verify: [ ! -f src/a.txt ]', 2, /test -f/],
    ['verify: !grep -q TODO src/a.txt', 2, /space after/],
    ['verify: "# npm test"', 2, /only a comment/],
    ['verify: yes', 2, /would be run/],
    ['verify:\n  - echo step #1 && grep -q fixed src/a.txt', 3, /for a comment/],
    ['verify: grep -q "a #b" src/a.txt', 2, /for a comment/],
    ['verify: grep -q #include src/a.txt', 2, /for a comment/],
    ['verify: [eslint --ext .js,.ts src]', 2, /comma ends a command/],
    ['verify: [npm test,mytool check]', 2, /space after the comma/],
    ['verify: echo checking,grep -q fixed src/a.txt', 2, /comma does not separate/],
    ['verify: [grep -q "a, b" src/a.txt]', 2, /comma ends a command/],
    ['verify: echo checking, grep -q fixed src/a.txt', 2, /comma does not separate/],
    ['verify: node build.js, ./check', 2, /comma does not separate/],
    ['verify: node build.js and npm test', 2, /nor does "and"/],
    ['verify: node build.js, then npm test', 2, /nor does "and" or "then"/],
    ['verify: "`npm test`"', 2, /backticks/],
    ['verify: `npm test`', 2, /backticks/],
    ['verify: “npm test”', 2, /curly quote/],
    ['verify: ! grep -q “TODO” src/a.txt', 2, /curly quote/],
    ['verify: npm test –-coverage', 2, /dash/],
    ['verify: go test ./…', 2, /three dots/],
    ['verify: ! grep\u00A0TODO src/a.txt', 2, /U\+00A0/],
    ['verify: ! grep TODO src/a.txt\u200B', 2, /U\+200B/],
    ['verify: echo a ＆＆ npm test', 2, /full-width/],
    ['verify: "node .\\test\\a.js"', 2, /is an escape/],
    ['verify: "node scripts\\new.js"', 2, /\\n is an escape/],
    ['verify: "! grep \'\\bTODO\' src/a.txt"', 2, /\\b is an escape/],
    ['verify: |\n  npm test\n  out_of_scope: [src/b.txt]', 4, /indented into/],
    ['title: >\n  Fix it\n  out_of_scope: [src/b.txt]', 4, /indented into/],
    ['verify:\n  - command: npm test\n    out_of_scope: [src/b.txt]', 4, /not of a check/],
    ['verify:\n  - command: npm test\ncwd: lib', 4, /key of a check/],
    ['limits:\n  out_of_scope: [src/b.txt]', 3, /top level/],
    ['out_of_scope:\n  src/a.txt\n  src/b.txt', 4, /one path/],
    ['out_of_scope: >\n  src/a.txt\n  src/b.txt', 4, /one path/],
    ['out_of_scope: [src/a.txt\n  src/b.txt]', 3, /one path/],
    ['out_of_scope:\n  - docs/draft #2.md', 3, /for a comment/],
    ['out_of_scope:\n  - #notes.txt', 3, /for a comment/],
    ['out_of_scope: [null]', 2, /no value/],
    ['out_of_scope: [“/src/b.txt”]', 2, /absolute/],
    ['out_of_scope: "build\\x64"', 2, /\\x64 is an escape/],
    ['out_of_scope: "src\\_tests"', 2, /\\_ is an escape/],
    ['workspace: "..\\repo"', 2, /\\r is an escape/],
    ['verify: true\n---\n## Verification\n- `npm test`', 2, /always passes/],
    ['# T\n## Verification\n- echo checking\n  grep -q fixed src/a.txt', 3, /joined/],
    ['# T\n## Verification\n```sh\ncd src\n! grep “TODO” a.txt\n```', 5, /curly quote/],
  ];

  test('that would mean something else is refused with the line and the fix', async () => {
    const box = project();
    const files = writeContracts(
      box,
      REFUSED.map(([text]) => text),
    );
    const { contracts } = await box.json(['validate', ...files]);

    for (const [index, [text, line, cause]] of REFUSED.entries()) {
      expect.soft(contracts[index].error, text).toMatchObject({
        code: 'CONTRACT_INVALID',
        message: expect.stringMatching(cause),
        problems: expect.arrayContaining([expect.objectContaining({ line })]),
      });
    }
  });

  test('keeps the commands that only look like those', async () => {
    const long = `node test/run.js ${'with-a-word '.repeat(12)}&& ./gradlew ${'test '.repeat(20)}&& true`;
    const meant = {
      'verify: npm test --\n  --coverage': ['npm test -- --coverage'],
      'verify:\n  npm test &&\n  npm run lint': ['npm test && npm run lint'],
      'verify: >\n  pytest -q\n  tests/a.py\n  tests/b.py\n  -k slow': ['pytest -q tests/a.py tests/b.py -k slow'],
      'verify: >\n  grep -q\n  fixed\n  src/a.txt': ['grep -q fixed src/a.txt'],
      'verify: >\n  eslint --fix src\n  test\n  scripts/a.js': ['eslint --fix src test scripts/a.js'],
      'verify: >\n  mvn -B clean\n  verify': ['mvn -B clean verify'],
      'verify: >\n  docker run --rm app\n  pytest -q': ['docker run --rm app pytest -q'],
      'verify: >\n  npm test\n\n  npm run lint': ['npm test\nnpm run lint'],
      'verify: node -e "a();\n  test()"': ['node -e "a(); test()"'],
      'verify: "npm \\\n  test"': ['npm test'],
      [stringify({ verify: [long] })]: [long],
      'verify: "cd lib\\nnpm test\\nmytool"': ['cd lib\nnpm test\nmytool'],
      'verify: "grep -q \'a\\tb\' src/a.txt"': ["grep -q 'a\tb' src/a.txt"],
      'verify: [npm test,npm run lint, true]': ['npm test', 'npm run lint', 'true'],
      'verify: npm test #fast': ['npm test'],
      'verify: npm test # && npm run lint': ['npm test'],
      'verify: [npm test,playwright test]': ['npm test', 'playwright test'],
      'verify: echo Running lint, test and build && npm test': ['echo Running lint, test and build && npm test'],
      'verify: echo Running tsc, jest && npm test': ['echo Running tsc, jest && npm test'],
      'verify: true': ['true'],
      'verify: echo “done” && test -f lib/x–y': ['echo “done” && test -f lib/x–y'],
      'verify: test -f "“odd”" -a -f 文档（一）.md': ['test -f "“odd”" -a -f 文档（一）.md'],
      'verify: |\n  cat <<EOF\n  scope: “a”\n  EOF': ['cat <<EOF\nscope: “a”\nEOF'],
    };
    const commandsOf = ({ checks }) => checks.map(({ command }) => command);
    expect(await readAs(project(), Object.keys(meant), commandsOf)).toEqual(meant);
  });

  test('protects the paths that were meant, and a name that exists is itself', async () => {
    const both = ['src/a.txt', 'src/b.txt'];
    const meant = {
      'out_of_scope: [“src/a.txt”, ‘./src/b.txt’]': both,
      'out_of_scope: “src/a.txt, src/b.txt”': both,
      'out_of_scope: ["`src/a.txt`", "src/b.txt\u200B"]': both,
      'out_of_scope: src/a.txt src/b.txt': both,
      'out_of_scope: [src/a.txt，src/b.txt]': both,
      'out_of_scope:\n  - src/a.txt; src/b.txt': both,
      'out_of_scope:\n  - src/a.txt,\n  - src/b.txt (generated)': both,
      'out_of_scope: src/a.txt,\n  src/b.txt': both,
      '# T\n## Out of Scope\n- “src/a.txt”, “src/b.txt”': both,
      '# T\n## Out of Scope\n- src/a.txt src/b.txt': both,
      'out_of_scope:\n  - lib # 2 files in lib/deep': ['lib'],
      'out_of_scope:\n  -src/b.txt': ['src/b.txt'],
      'out_of_scope: [src／b．txt, src/my–file.txt, my\u00A0docs]': ['src/b.txt', 'src/my-file.txt', 'my docs'],
      'out_of_scope: [lib/…, src/＊.txt]': ['lib/**', 'src/*.txt'],
      'out_of_scope: [“new.txt”, new–er.txt]': ['new.txt', 'new–er.txt', 'new-er.txt'],
      'out_of_scope: [“odd”, lib/x–y, my docs/new.md]': ['“odd”', 'lib/x–y', 'my docs/new.md'],
      'out_of_scope: ["\\u201Cnew\\u201D", "**/* copy.*"]': ['“new”', '**/* copy.*'],
    };
    expect(await readAs(project(), Object.keys(meant), ({ outOfScope }) => outOfScope)).toEqual(meant);
  });

  test('allows no more than the name of a file that is still to be created', async () => {
    const names = ['src/(shop)/a.ts', 'src/My Notes/a.md', 'lib (old)', 'src/Hello, world.md', 'src/文档（一）.md'];
    const texts = names.map((name) => `scope:\n  - ${name}`);
    expect(Object.values(await readAs(project(), texts, ({ scope }) => scope)).flat()).toEqual(names);
  });

  test('does not pass --strict with a protection that matches nothing, or a status that is lost', async () => {
    const warned = {
      'out_of_scope: [“src/b.txt”]': ['PATH_RESPELLED'],
      'out_of_scope: [src/d.txt, "*.ts", deep, scr/**, the database]': Array(5).fill('PROTECTS_NOTHING'),
      'out_of_scope: [dist/**, .env, src/b.txt]': [],
      'verify: npm test; echo done': ['CHECK_HIDES_FAILURE'],
      'verify: cd lib; npm test': [],
      'out_of_scope: [src/b, lib/deep/c, "src/b.txt/*", src/b.txt/old]': Array(4).fill('PROTECTS_NOTHING'),
      'out_of_scope: [build, .env]': [],
      'verify: npm test & npm run lint': ['CHECK_HIDES_FAILURE'],
      'verify: npm run lint & npm test & wait': ['CHECK_HIDES_FAILURE'],
      'verify: npm run lint & npm test && wait $!': [],
      'verify: npm run build && node test/app.js & sleep 1 && npm test 2>&1': [],
      'verify: npm run test:server & npm test': [],
    };
    const box = project();
    for (const file of ['build.gradle', '.env.example']) box.write(file, '');
    const complete = (text) => `scope: src\n${text}${text.startsWith('verify') ? '' : '\nverify: npm test'}`;
    const files = writeContracts(box, Object.keys(warned).map(complete));
    const { contracts, exit } = await box.json(['validate', '--strict', ...files]);

    expect(contracts.map(({ warnings }) => codesOf(warnings))).toEqual(Object.values(warned));
    expect(exit).toBe(2);
  });

  test('fails a worker that edits a path in curly quotes, in the contract or the configuration', async () => {
    const box = project();
    box.configure({ protected: 'lib/x-y, “lib/deep”' });
    box.worker("write('src/b.txt', 'x'); write('lib/deep/c.ts', 'x'); answer({});");
    const result = await box.run({ scope: ['**'], out_of_scope: ['“src/b.txt”'], verify: ['true'] });

    expect(result.violations).toMatchObject([
      { path: 'lib/deep/c.ts', rule: 'protected' },
      { path: 'src/b.txt', rule: 'out-of-scope' },
    ]);
  });

  test('that a retry writes still names an odd file which the first attempt deleted', async () => {
    const box = project();
    box.worker("(await import('node:fs')).rmSync('lib/x–y'); answer({});");
    const { runId } = await box.run({ scope: ['lib/x–y'], verify: ['false'] });
    box.worker("write('lib/x-y', 'x'); answer({});");

    expect((await box.json(['retry', runId, '--wait'])).violations).toMatchObject([{ path: 'lib/x-y' }]);
  });
});

test('a configuration that would mean something else is refused with each line', async () => {
  const box = project();
  const lines = [
    String.raw`"contractsDir": "docs\tasks",`,
    String.raw`"phases": { "validate": ["node scripts\build.js"],`,
    '"protected": ["src/b.txt"] },',
    String.raw`"pipeline": { "setup": "node .\new\b.js",`,
    '"verify": "npm test, npm run lint" },',
    String.raw`"notify": { "kind": "command", "command": ["node", "tools\report.js", "secret"] },`,
    String.raw`"workers": { "mine": { "command": "C:\tools\run.exe",`,
    String.raw`"env": { "CACHE": "C:\temp", "NOTE": "one\ntwo" },`,
    '"args": "--model small",',
    '"unsetEnv": "A B" } }',
  ];
  box.write('agentctl.config.json', `{ ${lines.join('\n')} }`);
  const { error } = await box.json(['new', 'A task']);

  expect(error.problems.map(({ line }) => line)).toEqual(lines.map((_, index) => index + 1));
  expect(error.problems[0].fix).toMatch(/forward slashes/);
  expect(error.message).not.toContain('secret');
  expect(box.has('docs\tasks')).toBe(false);
});

test('a line break in an argument that is a sentence is no backslash of a path', async () => {
  const box = project();
  const errorWith = async (argument) => {
    box.configure({ workers: { claude: { args: ['--append-system-prompt', argument] } } });
    return (await box.json(['new', 'A task'])).error?.code;
  };

  expect(await errorWith('Be brief.\nREADME.md is binding')).toBeUndefined();
  expect(await errorWith('C:\new folder')).toBe('CONFIG_INVALID');
  expect(await errorWith('my tools\new.js')).toBe('CONFIG_INVALID');
});

test('a step is held to the same rules', async () => {
  const box = project();
  const steps = [
    '---\nverify:\n  echo checking\n  grep -q fixed src/a.txt\n---\n',
    '---\nscope: src\n---\n# T\n## VERIFY\n```sh\ntrue\n! grep “TODO” src/a.txt\n```\n',
    '---\nverify: npm test\nout_of_scpoe: src/b.txt\n---\n',
    '---\nverify: npm test\nname: a\n  out_of_scope: ../b.txt\n---\n',
    '---\nverify: npm test\nout_of_scope: src/bb.txt\n---\n',
  ];
  box.write('phases/a/index.json', JSON.stringify({ steps: steps.map((_, step) => ({ step, status: 'pending' })) }));
  for (const [step, text] of steps.entries()) box.write(`phases/a/step${step}.md`, text);

  const { stdout, stderr } = await box.cli(['phase', 'lint', 'a']);
  expect(stdout + stderr).toMatch(/step4\.md.*PROTECTS_NOTHING/);
  const places = Array.from((stdout + stderr).matchAll(/(step\d)\.md.*STEP_INVALID.*?(Line \d)/g), (found) =>
    found.slice(1),
  );
  expect(places.map((place) => place.join(' '))).toEqual([
    'step0 Line 4',
    'step1 Line 8',
    'step2 Line 3',
    'step3 Line 4',
  ]);
});

test('a scope or a check that a flag gives is held to the same rules', async () => {
  const box = project();
  const { contract } = await box.json(['new', 'A task', '--scope', '“src/a.txt”,src/b.txt', '--verify', 'true']);
  expect(box.read(contract)).toContain('scope:\n  - src/a.txt\n  - src/b.txt\n');

  for (const command of [
    ['new', 'Another'],
    ['longrun', 'run', '--objective', 'Fix it', '--max-iterations', '1'],
  ]) {
    const { error } = await box.json([...command, '--verify', '! grep “TODO” src/a.txt']);
    expect(error?.message).toMatch(/curly quote/);
  }
});

test("an appended task's check and a discovered one are held to the same rules", async () => {
  const box = project();
  await box.json(['pipeline', 'add', box.contract({ verify: ['true'] })]);
  const appended = await box.json(['pipeline', 'append', 'More', '--verify', '`npm test`']);
  expect(appended.error?.message).toMatch(/backticks/);

  box.write('.harness/config.json', `{\n${String.raw`"test": "node scripts\test.js"`} }`);
  const { error } = await box.json(['longrun', 'run', '--objective', 'Fix it', '--max-iterations', '1']);
  expect(error?.problems).toMatchObject([{ line: 2 }]);
});
