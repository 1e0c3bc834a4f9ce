import fc from 'fast-check';
import { expect, test } from 'vitest';
import { droppedCriteria, judgeCriteria } from '../../src/flows/longrun/criteria.ts';
import { failureSignature, iterationsWithoutProgress } from '../../src/flows/longrun/progress.ts';
import { parsePlannerReport } from '../../src/flows/pipeline/ideation/answers.ts';
import { flawOfPage } from '../../src/notebook/format.ts';
import { awkwardText, SEEDED, soup } from './generators.js';
import { LONGRUN_STATE } from './samples.js';

const sentence = awkwardText.map((text) => `Do ${text}.`);
const tasks = fc.array(fc.record({ title: sentence, checks: fc.array(sentence, { maxLength: 2 }) }), {
  minLength: 1,
  maxLength: 4,
});

test('the last plan in a report is read whole, in any wrapping, and a cut one never passes', () => {
  const shape = fc.constantFrom(
    (list) => ({ tasks: list }),
    (list) => ({ plan: { Proposals: list.map(({ title, checks }) => ({ name: title, verify: checks })) } }),
    (list) => list,
  );
  const prose = soup([...'"}] \na', '{a}', '[1]', '```json\n', '{"a":1}']);

  const property = fc.property(tasks, shape, prose, fc.nat(2), fc.nat(), (list, wrap, text, indent, cut) => {
    const json = JSON.stringify(wrap(list), null, indent);
    const draft = '{"tasks":[{"title":"Draft"}]}';

    expect(parsePlannerReport(`${draft}${text}\n${json}\n${text}`)).toMatchObject({ tasks: list });
    expect(parsePlannerReport(json.slice(0, cut % json.length))).toEqual({ faults: [expect.any(String)] });
  });
  fc.assert(property, SEEDED);
});

test('a failure keeps its signature through times, places and addresses, and loses it with its message', () => {
  const noise = fc.constantFrom(
    (n) => `(${n}ms)`,
    (n) => `in ${n / 100} s`,
    (n) => `a.js:${n}:${n % 80}`,
    (n) => `0x${n.toString(16)}`,
    (n) => `/tmp/run-${n}/a`,
    (n) => `pid ${n}`,
    (n) => new Date(n * 1000).toISOString(),
  );

  const property = fc.property(fc.array(noise), fc.nat(), fc.nat(), (lines, one, other) => {
    const signature = (n, message) => {
      const outputTail = [...lines.map((line) => `at ${line(n)}`), message].join('\n');
      return failureSignature([{ command: 'npm test', failure: 'CHECK_FAILED', outputTail }]);
    };
    expect(signature(one, 'expected 5')).toBe(signature(other, 'expected 5'));
    expect(signature(one, 'expected 5')).not.toBe(signature(one, 'expected 6'));
  });
  fc.assert(property, SEEDED);
});

test('going back to trees that were seen before is stagnation, in any order', () => {
  const property = fc.property(fc.integer({ min: 1, max: 6 }), fc.array(fc.nat()), (count, picks) => {
    const on = (tree) => ({ tree: `tree${tree % count}`, checks: null, counts: true });
    const returns = picks.map(on);
    expect(iterationsWithoutProgress([...Array.from({ length: count }, (_, tree) => on(tree)), ...returns], 0)).toEqual(
      returns,
    );
  });
  fc.assert(property, SEEDED);
});

test('a criterion is dropped when it is gone, and not when it is annotated or moved', () => {
  const edit = fc.constantFrom(
    null,
    (text) => text,
    (text) => `- [x] ${text}`,
    (text) => `${text} (met)`,
    (text) => ({ status: 'met', text }),
  );

  const property = fc.property(fc.array(fc.tuple(sentence, edit)), (entries) => {
    const before = entries.map(([text], index) => `<${index}> ${text}`);
    const after = entries.flatMap(([, change], index) => change?.(before[index]) ?? []).reverse();
    const gone = before.filter((_, index) => entries[index][1] === null);

    expect(droppedCriteria({ done_criteria: before }, { done_criteria: after })).toEqual(gone);
  });
  fc.assert(property, SEEDED);
});

test('a review leaves in doubt exactly the criteria that it names', () => {
  const texts = [...'abcdefghijkl'];
  const numbers = fc.uniqueArray(fc.integer({ min: 1, max: texts.length }), { minLength: 1 });

  const property = fc.property(numbers, fc.constantFrom(', ', ' and ', ', and '), sentence, (named, joiner, rest) => {
    const findings = [{ severity: 'high', message: `Criteria ${named.join(joiner)}: ${rest}` }];
    const doubted = judgeCriteria(texts, { findings, limitations: [] }).map(({ status }) => status === 'unconfirmed');
    expect(doubted).toEqual(texts.map((_, index) => named.includes(index + 1)));
  });
  fc.assert(property, SEEDED);
});

test('a state stands with any extra key, and names the key that has the wrong type', () => {
  const flawOf = (state) =>
    flawOfPage('.codex-longrun/state.json', Buffer.from(JSON.stringify(state)), LONGRUN_STATE.objective);
  const keys = fc.constantFrom(...Object.keys(LONGRUN_STATE));

  const property = fc.property(keys, fc.jsonValue(), (key, value) => {
    expect(flawOf({ ...LONGRUN_STATE, [`my_${key}`]: value })).toBeNull();

    const fits = Array.isArray(LONGRUN_STATE[key]) ? Array.isArray(value) : typeof value === 'string';
    if (!fits) expect(flawOf({ ...LONGRUN_STATE, [key]: value })).toContain(`"${key}" must be`);
  });
  fc.assert(property, SEEDED);
});
