import { describe, expect, test } from 'vitest';
import { parseContract } from '../../src/contract/parse.ts';
import { codesOf, thrownBy } from './scratch.js';

const parse = (body) => parseContract(body, '/p/a__b__c.pending.md');
const commandsOf = (section) => parse(`# T\n## Verification\n${section}\n`).checks.map((check) => check.command);
const fence = (text, language = 'bash') => `\`\`\`${language}\n${text}\n\`\`\``;

describe('scope sections', () => {
  test.each([
    ['- `src/a.ts` (the `parse` function)\n- `lib`: helpers', ['src/a.ts', 'lib']],
    ['* .\\src\\a.ts - the parser\n* **/*.md\n* Makefile', ['src/a.ts', '**/*.md', 'Makefile']],
    ['1. `a.js`, `b.js` and `c/`', ['a.js', 'b.js', 'c']],
    ['- a.js, src/*.{ts,tsx}.', ['a.js', 'src/*.{ts,tsx}']],
    ['- [ ] Edit `src/a.ts` to fix it\n  - Tests: `test/**`', ['src/a.ts', 'test/**']],
    ['- **src/a.ts**\n- [lib/b.ts](../lib/b.ts)\n- `my docs/a.md`', ['src/a.ts', 'lib/b.ts', 'my docs/a.md']],
    [
      '- src/__init__.py\n- `源码/登录.ts`：登录逻辑\n- app/[id]/**',
      ['src/__init__.py', '源码/登录.ts', 'app/[id]/**'],
    ],
    ['| File | Why |\n|---|---|\n| `a.js` | see `b.js` |', ['a.js']],
    [fence('src/\nlib/a.js  # helper', ''), ['src', 'lib/a.js']],
    ['src/a.js\nsrc/b.js', ['src/a.js', 'src/b.js']],
    ['### Source\n- src\n## Notes\n- lib', ['src']],
    ['- src <!-- and\n- lib\n-->\n<!-- - docs -->', ['src']],
  ])('%j lists its paths', (section, scope) => {
    expect(parse(`# T\n## In Scope\n${section}\n`).scope).toEqual(scope);
  });

  test.each([
    'Refactoring',
    'CI/CD pipeline',
    'N/A',
    'Node.js upgrade',
    '`parse()` behaviour',
    '`/api/users` endpoint',
    'Anything outside `src/`',
    'https://example.com/a.html',
    '登录/注册功能',
  ])('the prose "%s" is no path, and the open scope is pointed out', (item) => {
    const contract = parse(`## In Scope\n- ${item}\n## Out of Scope\n- ${item}\n`);
    expect(contract).toMatchObject({ scope: [], outOfScope: [] });
    expect(codesOf(contract.warnings)).toEqual(expect.arrayContaining(['SCOPE_NOT_UNDERSTOOD', 'NO_SCOPE']));
  });

  test.each(['## OUT OF SCOPE', '### 2. Out-of-scope:', '**Out of scope**', '</a>\n## Out of Scope'])(
    'what follows %j is denied',
    (heading) => {
      const contract = parse(`## in scope\n- src\n\n${heading}\n- Do not touch \`src/keys.ts\`\n`);
      expect(contract).toMatchObject({ scope: ['src'], outOfScope: ['src/keys.ts'] });
    },
  );

  test('an exception in prose is not enforced silently', () => {
    const contract = parse('## In Scope\n- `src/` except `src/keys.ts`\n');
    expect(contract.scope).toEqual(['src']);
    expect(codesOf(contract.warnings)).toContain('SCOPE_NOT_UNDERSTOOD');
  });

  test('headings in code, comments and quotations do not count', () => {
    const section = '## In Scope\n- src';
    const contract = parse(`${fence(section)}\n<!--\n${section}\n-->\n> ## In Scope\n> - src\n\n# Real\n`);
    expect(contract).toMatchObject({ title: 'Real', scope: [] });
  });

  test('colour codes and no-break spaces from pasting hide nothing', () => {
    const contract = parse('\x1b[1m#\u00A0A\u00A0title\x1b[0m\n##\u00A0In\u00A0Scope\n-\u00A0src\n');
    expect(contract).toMatchObject({ title: 'A title', scope: ['src'] });
  });

  test('the frontmatter wins, even with an empty list', () => {
    const contract = parse('---\nscope: lib\nverify: []\n---\n## In Scope\n- src\n## Verification\n- `npm test`');
    expect(contract).toMatchObject({ scope: ['lib'], checks: [] });
  });

  test('a path out of the workspace is a problem on its own line', () => {
    const error = thrownBy(() => parse('---\ntitle: T\n---\n## In Scope\n\n- src\n- `../other/`\n'));
    expect(error.problems).toMatchObject([{ line: 7 }]);
  });
});

describe('the verification section', () => {
  test.each([
    ['- `npm test` must pass\n- npm run lint\n- Run `./check.sh`', ['npm test', 'npm run lint', './check.sh']],
    ['- Types: `tsc` and `mytool check`', ['tsc', 'mytool check']],
    ['Run `npm test`.', ['npm test']],
    ['- Do not run `npm publish`\n- `add(1, 2)` returns 3\n- `src/a.ts` has no TODO\n- make sure it works', []],
    [fence('# unit\nnpm test # fast\n\nnpm run \\\n  lint &&\n  echo "#1"'), ['npm test', 'npm run lint && echo "#1"']],
    [fence('$ npm test\n3 passed\n$ npm run lint', 'console'), ['npm test', 'npm run lint']],
    [fence('CI=1 npm test\nnode -e "\nif (a) b()\n"'), ['CI=1 npm test', 'node -e "\nif (a) b()\n"']],
    [`${fence('npm test')}\nExpected output:\n${fence('ok', '')}\n${fence('{}', 'json')}`, ['npm test']],
    ['1. Unit tests:\n   ```sh\n   npm test\n   ```', ['npm test']],
    [fence("grep '<!--' a\ngrep -e '-->' a"), ["grep '<!--' a", "grep -e '-->' a"]],
  ])('%j gives its commands', (section, commands) => {
    expect(commandsOf(section)).toEqual(commands);
  });

  test.each([
    'cd web\nnpm test',
    'export CI=1\nnpm test',
    'NAME="a b"\necho $NAME',
    'mkdir -p out && cd out\ncmake ..',
    'if true; then\n  npm test\nfi',
    'for f in a b; do\n  cat $f\ndone',
    'cat <<EOF\n# kept\nEOF',
    '. venv/bin/activate\npytest',
  ])('the block %j stays one script', (script) => {
    expect(commandsOf(fence(script))).toEqual([script]);
  });

  test('an item that is not run is pointed out', () => {
    const { warnings } = parse('## Verification\n- `npm test`\n- The page looks right\n');
    expect(warnings).toContainEqual({ code: 'CHECK_NOT_UNDERSTOOD', message: expect.stringContaining('Line 3') });
  });
});
