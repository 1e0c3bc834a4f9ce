import { expect, test } from 'vitest';
import { defaultConfig } from '../../../src/config/config.ts';
import { requiredReading } from '../../../src/flows/phases/project.ts';
import { readStepFile } from '../../../src/flows/phases/step-file.ts';
import { sandbox } from '../../support/sandbox.js';

function read(text, fields = {}, file = 'step1.md') {
  const box = sandbox({ files: { [`phases/mvp/${file}`]: text }, git: false });
  return readStepFile({ folder: box.path('phases/mvp') }, { step: 1, name: 'cart', status: 'pending', ...fields });
}
const commandsIn = (text) => read(text).checks.map(({ command }) => command);
const block = (text, language = 'bash') => `\`\`\`${language}\n${text}\n\`\`\`\n`;

test.each([
  '## Acceptance Criteria',
  '## AC',
  '## AC (Acceptance Criteria)',
  '### 4. acceptance criteria (검증)',
  '## 완료 조건 (Acceptance Criteria)',
  '# VERIFY',
  '## IV. Verification:',
  '## **Verify** — commands',
])('commands are found under %j, and under no other heading', (heading) => {
  const text = `# Step 1\n## 작업\n${block('rm old')}${heading}\n${block('make test')}## 금지사항\n${block('git push')}`;
  expect(commandsIn(text.replace('## 금지사항', '# 금지사항'))).toEqual(['make test']);
});

test('a block is one script with its comments, cd lines and continuations, in any line ending or encoding', () => {
  const script = '# 빌드\ncd web\nnpm test -- \\\n  --run  # 통과';
  const text = `# 장바구니\n\n## AC\n\n${block(script)}\n### More\n${block('make lint', '')}`;

  for (const saved of [text, `\uFEFF${text.replaceAll('\n', '\r\n')}`, Buffer.from(`\uFEFF${text}`, 'utf16le')]) {
    expect(read(saved)).toMatchObject({
      body: text,
      checks: [{ command: script, cwd: '.' }, { command: 'make lint' }],
    });
  }
});

test.each([
  ['prompts', block('$ make test\nok 3 tests', 'console'), ['make test']],
  ['a fence in a list', '1. Run:\n   ```sh\n   make test\n   ```\n', ['make test']],
  ['a fence behind four spaces', 'Run:\n    ```sh\n    # all\n    make test\n    ```\n', ['# all\nmake test']],
  ['a fence behind a tab', '\n\t```sh\n\tmake test\n\t```\n', ['make test']],
  ['a space after a continuation', block('make \\ \n  test'), ['make \\\n  test']],
  ['other languages', block('{}', 'json') + block('make it so', 'text'), []],
  ['only comments', block('# look at the page'), []],
  ['expected output', `${block('make test')}Expected output:\n${block('ok', '')}`, ['make test']],
  ['a block that is commented out', `<!--\n${block('make test')}-->\n`, []],
  ['both kinds of shell', block('./t.sh') + block('.\\t.ps1', 'powershell'), ['./t.sh']],
])('an acceptance section with %s', (_, section, expected) => {
  expect(commandsIn(`# Step\n## AC\n${section}`)).toEqual(expected);
});

test("the frontmatter's own keys are read, beside foreign ones that are not even YAML", () => {
  const frontmatter =
    'title: Step 1: [cart\nscopes: x\nScope:\n- src/cart\nworker: {\noutOfScope: src/cart/db.js\nexpect-red: yes\nverify:\n  - { command: make, cwd: web }\ntimeout: 5m\ntimeout_seconds: 60';
  const file = read(`---\n${frontmatter}\n---\n## In Scope\n- \`docs\`\n## AC\n${block('make test')}`, {
    timeout_sec: 5,
  });

  expect(file).toMatchObject({
    scope: ['src/cart'],
    outOfScope: ['src/cart/db.js'],
    expectRed: true,
    timeoutSeconds: 60,
    checks: [{ command: 'make', cwd: 'web' }, { command: 'make test' }],
  });
  expect(file.body).toMatch(/^## In Scope/);
});

test.each([
  '',
  '---\n# Title\nSome text.\n---\nMore.\n',
  '---\n\n# Title\nGoal: a cart\n---\n',
  '---\nNote: unclosed\n',
  '+++\na = 1\n+++\n',
  '# T\nscope: src\n',
])('free Markdown loads whole: %j', (text) => {
  expect(read(text)).toMatchObject({ body: text, scope: [], checks: [], expectRed: false, timeoutSeconds: null });
});

test.each([
  ['title: x\nexpected_red: true\n---', /step1\.md:3: Unknown key "expected_red".*\n.*expect_red/],
  ['expect_red: maybe\n---', /expect_red cannot be/],
  ['scope: [../x]\n---', /scope/],
  ['scope: [src]', /not closed/],
])("a flaw in agentctl's own keys is an error: %j", (text, message) => {
  expect(() => read(`---\n${text}\n`)).toThrow(message);
});

test("a step's file and timeout_sec keys are used, within bounds", () => {
  expect(read('x', { file: 'cart.md', timeout_sec: 99_999 }, 'cart.md').timeoutSeconds).toBe(7200);
  expect(read('x', { file: 'phases/mvp/cart.md', timeout_sec: '30' }, 'cart.md').timeoutSeconds).toBe(30);
  expect(read('x', { file: '../cart.md' }, '../cart.md')).toBeUndefined();
  expect(read('x', {}, 'step2.md')).toBeUndefined();
});

test('required reading has each file once, names what does not fit, and never holds an .env file', async () => {
  const files = {
    'AGENTS.md': 'Use ```tabs```.\n',
    'CLAUDE.md': 'Use ```tabs```.\n',
    'docs/HARNESS-big.md': 'x'.repeat(90_000),
    'docs/other.md': 'Unrelated',
    'rules/style.md': 'Short names.',
    '.env': 'SECRET=1',
    'rules/prod.env': 'SECRET=2',
  };
  const box = sandbox({ files, git: false });
  const phases = { ...defaultConfig().phases, reading: ['AGENTS.md', 'rules', '.env', '.e*', 'missing.md'] };

  expect(await requiredReading(box.repo, { phases })).toBe(
    [
      '## Required reading',
      '### AGENTS.md\n\n````markdown\nUse ```tabs```.\n````',
      '### rules/style.md\n\n```markdown\nShort names.\n```',
      'Read these too, in the workspace: `docs/HARNESS-big.md`.',
    ].join('\n\n'),
  );
  expect(await requiredReading(box.contracts, defaultConfig())).toBe('');
});
