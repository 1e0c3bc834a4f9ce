import { describe, expect, test } from 'vitest';
import { TASK_TYPES } from '../../src/contract/contract.ts';
import { readAnswer } from '../../src/workers/answer/read.ts';
import { answerJsonSchema, strictAnswerJsonSchema } from '../../src/workers/answer/schema.ts';
import { ANSWER } from './support.js';

const FINDING = { severity: 'low', message: 'Unclear name.', file: 'a.js', line: 3 };
const REVIEW = { report: 'Fine, mostly.', examinedFiles: ['a.js'], findings: [FINDING], limitations: [] };

describe('the schema', () => {
  test('takes null for every optional field', () => {
    const commands = [{ command: 'npm test', exitCode: 0, cwd: null, summary: null }];
    const { answer, mismatch } = readAnswer({ ...ANSWER, status: null, tests: null, commands }, 'testing');

    expect(mismatch).toBeNull();
    expect(answer).toMatchObject({ status: 'done', tests: null });
    expect(answer.commands).toEqual([{ command: 'npm test', exitCode: 0 }]);
  });

  test.each([
    ['implementation', { ...ANSWER, confidence: 1 }, 'Unrecognized key: "confidence"'],
    ['implementation', { ...ANSWER, commands: [{ command: 'a', exitCode: '0' }] }, 'commands[0].exitCode: '],
    ['validation', ANSWER, 'modifiedFiles: Must be empty'],
    ['review', ANSWER, 'report: '],
  ])('of %s says what is wrong with %j', (taskType, value, message) => {
    expect(readAnswer(value, taskType).mismatch).toContain(message);
  });

  test.each(TASK_TYPES)('of %s is draft-07, and in its strict form closes and requires everything', (taskType) => {
    const objects = [];
    JSON.stringify(strictAnswerJsonSchema(taskType), (_key, node) => {
      if (node?.type === 'object') objects.push(node);
      return node;
    });

    expect(answerJsonSchema(taskType).$schema).toContain('draft-07');
    expect(answerJsonSchema(taskType).required).not.toContain('status');
    expect(objects).toHaveLength(taskType === 'review' ? 4 : 3);
    for (const node of objects) {
      expect(node).toMatchObject({ additionalProperties: false, required: Object.keys(node.properties) });
    }
  });
});

describe('salvage', () => {
  test('keeps fields of the wrong type or spelling', () => {
    const value = { modified_files: 'a.js', commands: ['make', { cmd: 'npm test', exit_code: '1' }], limitations: 'x' };

    expect(readAnswer(value, 'implementation').answer).toMatchObject({
      modifiedFiles: ['a.js'],
      commands: [
        { command: 'make', exitCode: null },
        { command: 'npm test', exitCode: 1 },
      ],
      limitations: ['x'],
    });
  });

  test.each([
    ['a trailing comma', '{"summary":"Say \\"hi\\", ok","modifiedFiles":["a.js",],}'],
    ['single quotes', `{'summary': 'Say "hi", ok', 'modifiedFiles': ['a.js']}`],
    ['unescaped quotes', '{"summary":"Say "hi\\", ok","modifiedFiles":["a.js"]}'],
    ['a missing bracket', '{"modifiedFiles":["a.js", "summary":"Say \\"hi\\", ok"}'],
    ['a missing brace', '```json\n{"summary":"Say \\"hi\\", ok","modifiedFiles":["a.js"]\n```\nThat is all.'],
    ['a wrapper', '{"answer":{"summary":"Say \\"hi\\", ok","modifiedFiles":["a.js"],"commands":[],"limitations":[]}}'],
  ])('reads past %s', (_damage, text) => {
    expect(readAnswer(text, 'implementation')).toMatchObject({
      answer: { summary: 'Say "hi", ok', modifiedFiles: ['a.js'] },
      mismatch: expect.any(String),
    });
  });

  test.each([
    ['Success', 'done'],
    ['FAILED', 'failed'],
    ['Blocked', 'blocked'],
    ['partial', 'failed'],
    ['done with errors', 'failed'],
    [false, 'failed'],
  ])('takes the status %j for %s', (status, meaning) => {
    expect(readAnswer({ ...ANSWER, status }, 'implementation').answer.status).toBe(meaning);
  });

  test('does not take a status that was cut off before its first letter for success', () => {
    expect(readAnswer('{"summary":"Hm.","status":', 'implementation').answer.status).toBe('failed');
  });

  test('counts an unknown severity as high', () => {
    const findings = [{ ...FINDING, severity: 'blocker' }, { ...FINDING, severity: 'LOW' }, 'No tests.'];
    const { answer } = readAnswer({ ...REVIEW, findings }, 'review');

    expect(answer.findings.map(({ severity }) => severity)).toEqual(['high', 'low', 'high']);
  });
});

describe('a report', () => {
  const text = JSON.stringify(REVIEW);

  test.each([
    ['is valid', text, true],
    ['has an extra field', { ...REVIEW, verdict: 'approve' }, true],
    ['has raw line breaks', text.replace('Fine, ', 'Fine,\n{ so }\n'), true],
    ['is cut short in its findings', text.slice(0, text.indexOf('"file"')), false],
    ['has no findings field', { ...REVIEW, findings: undefined }, false],
    ['has a finding that cannot be read', { ...REVIEW, findings: [FINDING, { severity: 'critical' }] }, false],
    ['has two findings run together', text.replace('"line":3}', '"severity":"high","message":"Leak."},'), false],
    ['is blank', { ...REVIEW, report: ' ' }, false],
  ])('is whole or not, as it should be, when it %s', (_state, output, isWhole) => {
    expect(readAnswer(output, 'review').reportIsWhole).toBe(isWhole);
  });

  describe('with a long list that is malformed', () => {
    const findings = Array.from({ length: 300 }, (_, line) => ({
      ...FINDING,
      message: `Not [{}, {}], ${line}.`,
      line,
    }));
    const limitations = findings.map(({ line }) => `I did not try "a", "b" or ${line}.`);
    const withTrailingCommas = (review) => JSON.stringify(review, null, 2).replaceAll('\n  ]', ',\n  ]');

    test('keeps every item', () => {
      const reading = readAnswer(withTrailingCommas({ ...REVIEW, findings, limitations }), 'review');

      expect(reading).toMatchObject({ answer: { findings, limitations }, reportIsWhole: true });
      expect(reading.mismatch).toContain('not valid JSON');
    });

    test.each([
      ['the list is', [...findings, ...findings, ...findings]],
      ['its damaged item is', [FINDING, { ...FINDING, message: 'word '.repeat(1000) }]],
    ])('is not whole when %s too long to repair', (_what, tooLong) => {
      const reading = readAnswer(withTrailingCommas({ ...REVIEW, findings: tooLong }), 'review');

      expect(reading.answer.findings[0]).toEqual(tooLong[0]);
      expect(reading.reportIsWhole).toBe(false);
    });
  });

  test('over 32 KiB is kept for the result to cut', () => {
    const report = 'x'.repeat(100_000);

    expect(readAnswer({ ...REVIEW, report }, 'research')).toMatchObject({ answer: { report }, mismatch: null });
  });
});
