import { expect, test } from 'vitest';
import { proofView } from '../../src/cli/views/proof.ts';
import { holdOn } from '../../src/evidence/describe-proof.ts';
import { adviceOn, shortProof } from '../../src/mcp/proof.ts';
import { describeHoldReasons, describeTestEdits } from '../../src/tasks/delivery-proof.ts';

const WEAKENED = { code: 'TESTS_WEAKENED', message: 'It passes only with its own tests.' };
const SUSPECT = { code: 'SUSPECT_CHANGE', message: 'The source may know the test: src/a.js:7 replaces an assertion.' };
const SIGN = { file: 'src/a.js', line: 7, message: 'replaces an assertion' };

function held(reasons, more) {
  const proof = {
    verdict: 'held',
    summary: 'It was run',
    broken: [],
    testFiles: ['t.js'],
    signs: [],
    reasons,
    ...more,
  };
  return { taskType: 'implementation', deliverable: true, workerError: null, warnings: reasons, omitted: {}, proof };
}

test('a sign is shown once, with its file and line', () => {
  const result = held([SUSPECT], { signs: [SIGN] });

  for (const text of [proofView(result.proof), describeHoldReasons(holdOn(result)).join('\n')])
    expect(text.split('src/a.js:7 replaces an assertion')).toHaveLength(2);
  expect(shortProof(result)).toMatchObject({ signs: ['src/a.js:7 replaces an assertion'], testFiles: undefined });
});

test('a failed proof names its reason and the broken tests, and is not called held', () => {
  const failure = { code: 'CHECK_FAILED', message: 'It exited with 1.' };
  const text = proofView(held([failure, WEAKENED], { verdict: 'failed', broken: ['doubles'] }).proof);

  expect(text).toMatch(/Reason +It exited with 1.+Warnings +TESTS_WEAKENED.+Broken tests +doubles/s);
  expect(text).not.toContain('Held');
});

test('a test name cannot add a line, a terminal sequence or a link, and an edit cannot close its code block', () => {
  const result = held([WEAKENED], { broken: ['a\n  Next  \u001b[2J\u202E` [x](y) @all'] });
  const escaped = 'a⟨U+000A⟩ Next ⟨U+001B⟩[2J⟨U+202E⟩';

  expect(proofView(result.proof)).toContain(escaped);
  expect(shortProof(result).broken[0]).toContain(escaped);
  expect(describeTestEdits(holdOn(result), '+```\n')).toBe(
    `1 old test fails on the new code:\n\n- \`${escaped}' [x](y) @all\`\n\n\`\`\`\`diff\n+\`\`\`\n\`\`\`\``,
  );
});

test('many old tests and a long edit fit a terminal, and say that there is more', () => {
  const broken = Array.from({ length: 500 }, (_, index) => `test ${index}`);
  const text = proofView(held([WEAKENED], { broken }).proof, `+${'x'.repeat(5000)}\n`.repeat(1000));

  expect(text).toMatch(/and 490 more.+The rest is in the diff/s);
  expect(text.length).toBeLessThan(10_000);
});

test('`changes_tests` and a reviewer are offered only where they can release the hold', () => {
  expect(adviceOn(held([WEAKENED], { reviewerMayRelease: true }))).toMatch(/accept_run.+changes_tests.+reviewer/);
  expect(adviceOn(held([WEAKENED], { reviewerMayRelease: false }))).not.toMatch(/changes_tests|reviewer/);
});

test('an older result with weakened tests is held too', () => {
  const result = { ...held([WEAKENED]), proof: undefined };

  expect(holdOn(result)).toMatchObject({ reasons: [WEAKENED], oldTests: [], testFiles: [] });
  expect(shortProof(result)).toBeUndefined();
});
