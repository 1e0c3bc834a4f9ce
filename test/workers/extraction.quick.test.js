import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { LONGEST_OUTPUT, readAnswer } from '../../src/workers/answer/read.ts';
import { ANSWER } from './support.js';

const JSON_ANSWER = JSON.stringify(ANSWER);
const read = (text) => readAnswer(text, 'implementation');

describe('the answer is found', () => {
  test.each([
    ['in a fence', `Done.\n\`\`\`json\n${JSON.stringify(ANSWER, null, 2)}\n\`\`\`\n`],
    ['in the middle of a line', `Here's my answer: ${JSON_ANSWER} and that's all`],
    ['before prose with braces', `${JSON_ANSWER}\nI used if (a) { b } and an open { brace.`],
    ['before an unrelated object', `${JSON_ANSWER}\nThe endpoint returns {"status":"failed"}, or:\n{"status":"ok"}`],
    ['before a log line that wraps one', `${JSON_ANSWER}\n{"level":"info","job":{"status":"failed","summary":"x"}}`],
    ['before an event line', `${JSON_ANSWER}\n{"event":"progress","status":"failed","summary":"x"}`],
    ['after terminal escapes', `\u001B[2K\u001B]0;title\u0007\u001B[32m${JSON_ANSWER}\u001B[0m`],
    ['after an earlier answer', `${JSON.stringify({ ...ANSWER, status: 'failed' })}\n${JSON_ANSWER}`],
    ['after an answer that was cut short', `{"status":"failed","summary":"I tri\n${JSON_ANSWER}`],
    ['after an unclosed string', `{"log": "abc${JSON_ANSWER}`],
    ['after an unclosed list', `{"items": [\n${JSON_ANSWER}`],
    ['between stray braces', `{//\n[\n${JSON_ANSWER}\n}`],
    ['after source code', `function f() { return { a: 'it\\'s', b: "{" \nAnswer: ${JSON_ANSWER}`],
    ['with Windows line endings', JSON.stringify(ANSWER, null, 2).replaceAll('\n', '\r\n')],
  ])('%s', (_where, text) => {
    expect(read(text)).toMatchObject({ answer: ANSWER, mismatch: null, truncated: false });
  });
});

describe('an earlier success does not stand in for', () => {
  test.each([
    ['a later answer that is cut short', '{"status":"fai'],
    ['a later answer that is malformed', "{status: 'failed', summary: 'No.',}"],
    ['a later bare status', '{"status":"failed"}'],
    ['the broken answer that holds it', `{"status":"failed","before":${JSON_ANSWER},"summary":"cut`],
    ['the broken answer that quotes it', `{"status":"failed","summary":"I said ${JSON_ANSWER} before"}`],
    ['a later answer with a brace too many', '{"summary":"No.","commands":[]},"status":"failed"}'],
  ])('%s', (_what, later) => {
    expect(read(`${JSON_ANSWER}\n${later}`).answer.status).toBe('failed');
  });
});

test('text with no JSON is a mismatch that keeps its end as the summary', () => {
  const { answer, mismatch } = read(`${'noise '.repeat(1000)}\u001B[31mI gave up.\n`);

  expect(mismatch).toBe('The answer holds no JSON object.');
  expect(answer).toMatchObject({ modifiedFiles: null, summary: expect.stringMatching(/^.{0,1000}I gave up\.$/) });
});

test('an answer that is too long to read whole is marked as truncated', () => {
  const text = JSON.stringify({ ...ANSWER, summary: 'x'.repeat(LONGEST_OUTPUT) });

  expect(read(text)).toMatchObject({ truncated: true, mismatch: expect.any(String) });
});

test.each(['{', '{"', '{"a":', '{"status":[', '{"a":{}', '" ', '{ ', '\u001B[', '\u001B]0;', '{"a":"\\', '{}', ' '])(
  'a good answer is read after a megabyte of %j',
  (piece) => {
    const { answer } = read(`${piece.repeat(1_000_000 / piece.length)}\n\u0007 The end.\n${JSON_ANSWER}`);

    expect(answer).toMatchObject(ANSWER);
  },
);

describe('for any answer', () => {
  const settings = { seed: 20_240_611, numRuns: 300 };
  const awkward = fc.constantFrom('{', '}', '[', ']', '"', "'", '\\', '```', '\n', ',', ':', ' ', '//', 'é😀', 'word');
  const text = fc.string({ unit: fc.oneof(awkward, fc.constant(JSON_ANSWER)), maxLength: 8 });
  const answers = fc.record({
    status: fc.constantFrom('done', 'blocked', 'failed'),
    summary: text,
    modifiedFiles: fc.array(fc.string({ minLength: 1 }), { maxLength: 3 }),
    commands: fc.array(fc.record({ command: text, exitCode: fc.nat(255) }), { maxLength: 3 }),
    limitations: fc.array(text, { maxLength: 3 }),
  });
  const prose = fc.string({ unit: awkward, maxLength: 30 });
  const indent = fc.constantFrom(0, 2, '\t');

  test('the prose around it changes nothing', () => {
    const property = fc.property(answers, prose, prose, indent, (answer, before, after, spaces) => {
      const reading = read(`${before}\n${JSON.stringify(answer, null, spaces)}\n${after}`);
      expect(reading).toMatchObject({ answer, mismatch: null });
    });
    fc.assert(property, settings);
  });

  test('its status survives a cut at any later point, and the cut is noticed', () => {
    const property = fc.property(answers, indent, fc.nat(), (answer, spaces, seed) => {
      const whole = JSON.stringify(answer, null, spaces);
      const earliest = whole.indexOf(answer.status) + 1;
      const reading = read(`${JSON_ANSWER}\n${whole.slice(0, earliest + (seed % (whole.length - earliest)))}`);

      expect(reading).toMatchObject({ answer: { status: answer.status }, mismatch: expect.stringContaining('cut') });
    });
    fc.assert(property, settings);
  });
});
