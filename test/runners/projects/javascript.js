/** What a passing test prints. No reader may take it for results. */
const NOISE = String.raw`console.log('not ok 1 - printed\n# fail 3\n✖ printed (1ms)\n  ✓ printed\n--- FAIL: TestPrinted (0.00s)\n1 passed, 2 failed')`;

/** The same tests for every runner that has `describe` and `it`. */
const suites = (imports, skip = 'it.skip') => `${imports}
describe('math', () => {
  it('adds', () => { ${NOISE} });
  it('divides', () => { throw new Error('wrong\\nok 9 - quoted\\n✔ quoted (1ms)\\n  ● quoted') });
  describe('large numbers', () => {
    ${skip}('overflow', () => {});
    it('take time', () => new Promise((resolve) => setTimeout(resolve, 60)));
  });
});
it('stands alone # (1)', () => {});
`;
const one = (imports, body = '') => `${imports}\nit('works', () => { ${body} });\n`;
const BROKEN = "throw new Error('cannot load');\n";

function project(imports, { skip, suffix = 'test.mjs' } = {}) {
  return {
    'package.json': '{}',
    [`test/math.${suffix}`]: suites(imports, skip),
    [`test/other.${suffix}`]: one(imports),
    [`broken/load.${suffix}`]: BROKEN,
  };
}

export const node = {
  ...project("import { describe, it } from 'node:test';"),
  'broken/empty.test.mjs': '',
  'broken/suite.test.mjs': "import { describe } from 'node:test';\ndescribe('throws', () => { throw new Error() });\n",
  'more/kinds.test.mjs': `import { after, describe, it } from 'node:test';
it('parent', async (t) => { await t.test('child', () => {}) });
it('unfinished', { todo: 'later' }, () => { throw 1 });
describe('hooked', () => { after(() => { throw 1 }); it('passes', () => {}) });
it('x'.repeat(2000), () => {});
`,
};
export const jest = project('', { suffix: 'test.js' });
export const vitest = project("import { describe, it } from 'vitest';");
export const mocha = project('');
export const jasmine = project('', { skip: 'xit' });
export const bun = project("import { describe, it } from 'bun:test';");
export const playwright = {
  ...project("import { test as it } from '@playwright/test';\nconst { describe } = it;"),
  'more/retry.test.mjs': one("import { test as it } from '@playwright/test';", 'if (it.info().retry === 0) throw 1'),
};
export const ava = {
  'package.json': '{}',
  'test/math.test.mjs': `import test from 'ava';
test('adds', (t) => { ${NOISE}; t.pass() });
test('divides', (t) => t.is(1, 2));
test('throws', () => { throw new Error('wrong') });
test.skip('overflow', () => {});
test.todo('later');
test.failing('known', (t) => t.fail());
`,
  'test/other.test.mjs': "import test from 'ava';\ntest('works', (t) => t.pass());\n",
  'broken/load.test.mjs': BROKEN,
};
