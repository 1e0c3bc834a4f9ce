import fc from 'fast-check';
import { expect, test } from 'vitest';
import { watchOutput } from '../../src/checks/output.ts';
import { weakeningsIn } from '../../src/checks/weakening.ts';
import { chunkSizes, chunksOf, SEEDED, soup } from './generators.js';

const SUMMARIES = {
  node: (p, f, s) => `# tests ${p + f + s}\n# pass ${p}\n# fail ${f}\n# skipped ${s}`,
  jest: (p, f, s) =>
    `Test Suites: 1 failed, 1 total\nTests: ${f} failed, ${s} skipped, ${p} passed, ${p + f + s} total`,
  vitest: (p, f, s) => ` Test Files  1 failed (1)\n   Tests  ${f} failed | ${p} passed | ${s} skipped (${p + f + s})`,
  mocha: (p, f, s) => `  ${p} passing (9ms)\n  ${s} pending\n  ${f} failing`,
  pytest: (p, f, s) => `=== ${f} failed, ${p} passed, ${s} skipped in 0.12s ===`,
  unittest: (p, f, s) => `Ran ${p + f + s} tests in 0.1s\n\nFAILED (failures=${f}, skipped=${s})`,
  cargo: (p, f, s) => `test result: FAILED. ${p} passed; ${f} failed; ${s} ignored; 0 measured`,
  maven: (p, f, s) => `[ERROR] Tests run: ${p + f + s}, Failures: ${f}, Errors: 0, Skipped: ${s}`,
  dotnet: (p, f, s) => `Failed!  - Failed: ${f}, Passed: ${p}, Skipped: ${s}, Total: ${p + f + s}`,
  rspec: (p, f, s) => `${p + f + s} examples, ${f} failures, ${s} pending`,
};

function watched(chunks) {
  const output = watchOutput('npm test', '/nowhere');
  for (const chunk of chunks) output.write('stdout', chunk);
  return output.end();
}

test('summaries add up to the tests that ran, in any colours, line endings, noise and chunks', () => {
  const suite = fc.record({
    runner: fc.constantFrom(...Object.keys(SUMMARIES)),
    counts: fc.tuple(fc.nat(99_999), fc.nat(99), fc.nat(99)),
    noise: soup([...' \n.=✔1', 'at a.js:1:2', 'ok ', 'x'.repeat(600)], 8),
    digits: fc.constantFrom('$&', '\x1b[1;31m$&\x1b[0m'),
    newline: fc.constantFrom('\n', '\r\n'),
  });

  const property = fc.property(fc.array(suite, { minLength: 1, maxLength: 4 }), chunkSizes, (suites, sizes) => {
    const printed = ({ runner, counts, noise, digits, newline }) =>
      `${noise}\n${SUMMARIES[runner](...counts).replace(/\d+/g, digits)}\n`.replaceAll('\n', newline);
    const text = suites.map(printed).join('');
    const [passed, failures, skipped] = [0, 1, 2].map((at) => suites.reduce((sum, { counts }) => sum + counts[at], 0));

    expect(watched([text]).summary).toEqual({ run: passed + failures + skipped, failures, errors: 0, skipped });
    expect(watched(chunksOf(text, sizes))).toEqual(watched([text]));
  });
  fc.assert(property, SEEDED);
});

const CASES = [
  ["test('a', () => {\n  expect(a).toBe(1);\n});", '// ', (code) => code.replace('test(', 'test.skip(')],
  ['def test_a():\n    assert a == 1', '# ', (code) => `@pytest.mark.skip\n${code}`],
  ['func TestA(t *testing.T) {\n  t.Fatal(a)\n}', '// ', (code) => code.replace('{', '{ t.Skip()')],
  ['#[test]\nfn a() { assert_eq!(a, 1); }', '// ', (code) => `#[ignore]\n${code}`],
  ['@Test\nvoid a() { assertEquals(1, a); }', '// ', (code) => `@Disabled\n${code}`],
];

test('removing, commenting out or skipping any test is noticed, and adding or reordering tests is not', () => {
  const cases = fc.array(fc.constantFrom(...CASES));

  const property = fc.property(cases, fc.constantFrom(...CASES), cases, (above, [code, comment, skip], below) => {
    const file = (middle) => [...above.map(([text]) => text), middle, ...below.map(([text]) => text)];
    const signs = (after) => weakeningsIn({ path: 'a', before: file(code).join('\n'), after: after.join('\n') }, true);

    for (const weaker of ['', code.replace(/^/gm, comment), skip(code)]) expect(signs(file(weaker))).not.toEqual([]);
    expect(signs([code, ...file(code).reverse()])).toEqual([]);
  });
  fc.assert(property, SEEDED);
});
