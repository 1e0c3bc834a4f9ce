import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { shellCommand } from '../../../src/checks/shell.ts';
import { readAcceptance } from '../../../src/flows/phases/acceptance.ts';
import { readStepFile } from '../../../src/flows/phases/step-file.ts';
import { sandbox } from '../../support/sandbox.js';

const block = (text, language = 'bash') => `\`\`\`${language}\n${text}\n\`\`\`\n`;
const underHeading = (text) => readAcceptance(`# Step\n## Acceptance Criteria\n${text}`);

test.each([
  ['- `npm test`\n- `npm run lint`', ['npm test', 'npm run lint']],
  ['1. Run `npm test` and `npm run lint`.', ['npm test', 'npm run lint']],
  ['- [ ] `pytest` passes with 0 failures', ['pytest']],
  ['- `npm run build` 통과.\n- `src/cart.js` exists\n- `total(a, b)` is 3', ['npm run build']],
  ['- **Types**: `npx tsc --noEmit` (strict)', ['npx tsc --noEmit']],
  ['- `mytool check all`', ['mytool check all']],
  ['- npm test\n- make sure that the page loads', ['npm test']],
  ['`npm test`\n`make lint`', ['npm test', 'make lint']],
  ['| What | Command | Result |\n|-|-|-|\n| Tests | `npm test \\| cat` | passes |', ['npm test | cat']],
  [block('go test ./...', 'text'), ['go test ./...']],
  ['\n    cargo test\n', ['cargo test']],
  [block('make test') + block('모든 테스트가 통과한다', ''), ['make test']],
  [block('! grep -r TODO src # finds nothing'), ['! grep -r TODO src # finds nothing']],
  [block('grep total cart.js # must exist'), ['grep total cart.js # must exist']],
  [block('npm test # fails if a key is missing'), ['npm test # fails if a key is missing']],
  [block('cd web && npm test\ncd api && go test'), ['cd web && npm test', 'cd api && go test']],
  ['- The page loads.', []],
  [`${block('make')}1. 위 command와 \`git diff --check\`를 실행한다.`, ['make', 'git diff --check']],
  [`${block('make')}## 검증 절차\n1. \`npm run lint\` 통과`, ['make', 'npm run lint']],
  [`${block('npx tsc')}- Types are clean (\`tsc\`)`, ['npx tsc']],
  ['- `make`\n- On failure: `git reset --hard`\n- `npm run dev` shows the page', ['make']],
  [block('# CORS header\nnode app.js | grep origin'), ['# CORS header\nnode app.js | grep origin']],
  ['- `npm test` fails before the change and passes after', ['npm test']],
])('the checks of %j are taken', (text, scripts) => {
  expect(underHeading(text)).toMatchObject({ scripts, problems: [] });
});

test.each([
  '## 검증',
  '## Acceptance Criteria (자동 — 검증)',
  '## AC 커맨드',
  '## 3. 完了条件',
  '## 验收标准',
  '## Definition of Done',
  '**Acceptance criteria:**',
  'Verify:',
  '## 검증 절차',
])('%j heads the checks, up to the next part', (heading) => {
  const next = heading.startsWith('#') ? '## Notes' : '**Notes**';
  const text = `# Step\n${block('rm old')}\n${heading}\n- \`make test\`\n\n${next}\n${block('make deploy')}`;
  expect(readAcceptance(text)).toMatchObject({ scripts: ['make test'], problems: [] });
});

test.each([
  [block('make\ngrep -r TODO src # should find nothing'), 4, /find nothing/],
  [block('# 출력이 없어야 한다\nrg TODO src'), 4, /find nothing/],
  [block('git grep TODO\n# ei osumia'), 3, /find nothing/],
  [block('grep -r TODO src | wc -l # 0'), 3, /find nothing/],
  [`This must print nothing:\n${block('grep -r TODO src')}`, 4, /find nothing/],
  [block('git status --porcelain # empty'), 3, /print nothing/],
  [block('node cli.js bad # should fail'), 3, /should fail/],
  [block('npm run dev'), 3, /never end/],
  [block('pnpm --filter <app> test'), 3, /<app>/],
  [block('cd api && pip install .\npytest\ncd web && npm test'), 3, /which folder/],
  ['- `make test`\n- `rg TODO src` ei osumia', 3, /not clear/],
  ['- `make test`\n- `mytool` exits 0', 3, /not clear/],
  ['- `make test`\n- `npm test` menee läpi', 3, /not clear/],
  ['- `make test`\n- All tests pass with `npm test`', 3, /not clear/],
  [`${block('npm test')}- \`npm test\` fails, as intended`, 5, /not clear/],
  ['- `make test`\n- There should not be errors from `npm run lint`', 3, /not clear/],
  ['- `make test`\n- If you touch the API, `npm run e2e` must pass', 3, /not clear/],
  ['- `make test`\n- `git status --porcelain` is empty', 3, /not clear/],
  [`- \`make test\`\n## Tests\n${block('make test\nnpm run e2e')}`, 5, /not clear.*e2e/],
  [`## Notes\nVerify:\n${block('make')}Frontend:\n${block('npm test')}`, 9, /not clear/],
  ['1. `cd web`\n2. `npm test`', 2, /not clear/],
  [block('pytest -q', 'python'), 3, /not clear/],
  ['Do not run:\n- `npm run deploy`', 3, /not clear/],
  ['> `npm test`', 2, /looks like a command/],
  [block('assert total() == 3', 'python'), 3, /looks like a command/],
  [`## Hyväksymiskriteerit\n${block('mytool')}`, 4, /looks like a command/],
  ['## Hyväksymiskriteerit\n- `npm test`', 3, /looks like a command/],
])('%j is asked about', (text, line, message) => {
  expect(underHeading(text).problems).toMatchObject([{ line, message: expect.stringMatching(message) }]);
});

test('commands that are only spoken of are named, beside the checks', () => {
  const { scripts, notRun } = underHeading(`${block('make')}## Verification Procedure\n${block('curl localhost')}`);
  expect([scripts, notRun]).toEqual([['make'], [{ line: 7, command: 'curl localhost' }]]);
});

test.each([
  ['cd web && pwd\ncd web && pwd -L', 'web web'],
  ['cd web\npwd\ncd web\npwd', 'web web'],
  ['cd web\npwd\ncd api\npwd', 'web api'],
  ['cd web\ncd e2e\npwd', 'e2e'],
  ['cd web && pwd\ncd ../api && pwd', 'web api'],
  ['cd web && pwd\npwd', 'web web'],
  ['cd web && pwd\n(cd web && pwd)', 'web web'],
  ['A=api\ncd web && pwd\ncd web && echo $A\npwd', 'web api repo'],
])('%j runs in %s', (script, expected) => {
  const box = sandbox({ files: { 'web/web/a': '', 'web/e2e/a': '', 'api/a': '' }, git: false });
  const printed = underHeading(block(script)).scripts.flatMap((command) => {
    const [shell, ...args] = shellCommand(command, box.repo, process.env);
    return execFileSync(shell, args, { cwd: box.repo, encoding: 'utf8' }).match(/\w+$/gm);
  });
  expect(printed.join(' ')).toBe(expected);
});

test("the index's commands are checks, and `verify` settles an unclear text", () => {
  const files = { 'step0.md': 'Build it.', 'step1.md': '---\nverify: []\n---\nTry `npm test`.' };
  const folder = sandbox({ files, git: false }).repo;
  const checksOf = (step) => readStepFile({ folder }, step).checks.map(({ command }) => command);

  const step = { step: 0, success_metric: 'test -f a', acceptance_commands: [['node', 'a b.js']] };
  expect(checksOf(step)).toEqual(['test -f a', "node 'a b.js'"]);
  expect(() => checksOf({ step: 0, success_metric: 'F1 above 0.9' })).toThrow(/index.json:1: .*not look like/);
  expect(() => checksOf({ step: 0, success_metric: "test -f 'runs/{run_dir}/a'" })).toThrow(/single quotes/);
  expect(checksOf({ step: 1 })).toEqual([]);
});
