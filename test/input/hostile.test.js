import { expect, test } from 'vitest';
import { weakeningsIn } from '../../src/checks/weakening.ts';
import { parseContract } from '../../src/contract/parse.ts';
import { Redactor } from '../../src/evidence/redact.ts';
import { droppedCriteria } from '../../src/flows/longrun/criteria.ts';
import { readAcceptance } from '../../src/flows/phases/acceptance.ts';
import { parseArchitectReport as readPhaseReport } from '../../src/flows/phases/architect.ts';
import { splitStep } from '../../src/flows/phases/step-file.ts';
import { parsePlannerReport } from '../../src/flows/pipeline/ideation/answers.ts';
import { flagRejection } from '../../src/workers/failures.ts';
import { versionIn } from '../../src/workers/installed.ts';

/* Each input is so large that quadratic work on it would outlast the test's timeout. */

const many = (unit, count = 2_000_000) => unit.repeat(count);
const numbered = (word) => Array.from({ length: 80_000 }, (_, index) => `${word} ${index}.`);
const contract = (text) => parseContract(text, '/nowhere/a__b__c.pending.md');

test('a check with many equals signs is read as written', () => {
  const command = `${many('a=', 200)} npm test`;
  const { checks } = contract(`## Verification\n\`\`\`sh\nnpm ci\n${command}\n\`\`\``);
  expect(checks).toMatchObject([{ command: 'npm ci' }, { command }]);
});

test('a huge key with no value is refused', () => {
  expect(() => contract(`---\nverify: {${many('a_', 500_000)}.}\n---\n`)).toThrow(/has no value/);
});

test.each([
  ['a chain of calls', () => many('it.', 250_000)],
  ['a chain of assertions', () => many('assert.', 120_000)],
  ['blank space', () => `exit${many(' ')}!`],
  ['many commands', () => numbered('run').join('\n')],
])('a weakened test is noticed after %s', (_, make) => {
  const before = make();
  expect(weakeningsIn({ path: 'a.sh', before, after: `${before}\nexit 0` }, true)).toEqual(['skips more than before']);
});

test('a step file with long runs of spaces and tildes gives its script', () => {
  const indent = many(' ');
  const text = `---\na${indent}!\n\n ${many('~')}\`\n`;

  expect(splitStep(text, 'step0.md').body === text).toBe(true);
  expect(readAcceptance(`## AC\n${indent}\`\`\`sh\n${indent}npm test\n${indent}\`\`\``).scripts).toEqual(['npm test']);
});

test('reports with an endless marker or string are faulted', () => {
  expect(readPhaseReport(`=== step 1${many('=')}!`).flaw).toContain('no line of the form');
  expect(parsePlannerReport(`{"tasks":"${many('\\"', 600_000)}`).faults[0]).toContain('not valid');
});

test('endless digits or blank lines from an agent hide nothing after them', () => {
  expect(versionIn(`${many('1')} 2.3`)).toBe('2.3');
  expect(flagRejection(['--pure'], `${many('\n')}a\nOptions: --help`).flags).toEqual(['--pure']);
});

test('of very many criteria, all that were replaced are dropped, and none that were ticked', () => {
  const before = { done_criteria: numbered('goal') };

  expect(droppedCriteria(before, { done_criteria: numbered('aim') })).toHaveLength(80_000);
  expect(droppedCriteria(before, { done_criteria: numbered('[x] goal') })).toEqual([]);
});

test('a very long secret is redacted', () => {
  const secret = Array.from({ length: 20_000 }, (_, index) => index).join('x');
  expect(new Redactor([secret]).text(`a ${secret} b`)).toMatch(/^a (\[REDACTED\])+ b$/);
});
