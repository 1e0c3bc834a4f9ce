import fs from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatUserJson, parseUserJson, readUserJson, writeUserJson } from '../../src/system/user-json.ts';
import { sandbox } from '../support/sandbox.js';

const scratch = (files = {}) => sandbox({ files, git: false });

function edited(text, edit) {
  const { value, style } = parseUserJson(Buffer.from(text), 'a.json');
  return formatUserJson(edit(value), style).toString();
}

test('an edit leaves key order, the spelling of numbers and inline lists as they were', () => {
  const text = '{\n\t"b": 1.0,\n\t"10": 12345678901234567890,\n\t"__proto__": [1e999, -0],\n\t"2": "old"\n}';

  expect(edited(text, (value) => ({ ...value, 2: '한글', 1: true, more: { list: ['x'] }, gone: undefined }))).toBe(
    text.replace('"old"', '"한글",\n\t"more": {\n\t\t"list": [\n\t\t\t"x"\n\t\t]\n\t},\n\t"1": true'),
  );
});

test('items keep their spelling when their list is filtered, copied or reordered', () => {
  const text = '[{"id": 9007199254740993, "s": 1}, {"id": 9007199254740992, "s": 1}, 2.50]';

  expect(edited(text, (items) => items.slice(1))).toBe('[{"id": 9007199254740992, "s": 1}, 2.50]');
  expect(edited(text, ([first, second, last]) => [last, { ...first, s: 2 }, second])).toBe(
    '[2.50, {"id": 9007199254740993, "s": 2}, {"id": 9007199254740992, "s": 1}]',
  );
});

test.each([
  ['UTF-8 with a mark', (text) => Buffer.from(`\uFEFF${text}`)],
  ['UTF-16 LE', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
  ['UTF-16 BE without a mark', (text) => Buffer.from(text, 'utf16le').swap16()],
])('%s and CRLF survive a write', (_, encode) => {
  const box = scratch({ 'a.json': encode('{\r\n    "a": "é"\r\n}\r\n') });

  writeUserJson(box.path('a.json'), { a: 'é', b: ['😀'] });

  const expected = '{\r\n    "a": "é",\r\n    "b": [\r\n        "😀"\r\n    ]\r\n}\r\n';
  expect(fs.readFileSync(box.path('a.json'))).toEqual(encode(expected));
});

test('any value written over any document reads back, and an unchanged one keeps every byte', () => {
  const layouts = [fc.constantFrom(0, 2, '\t'), fc.constantFrom('\n', '\r\n', '\r')];
  const json = fc.jsonValue({ stringUnit: 'binary' }).map((value) => JSON.parse(JSON.stringify(value)));

  const property = fc.property(json, json, ...layouts, (first, second, indent, newline) => {
    const write = (value) => `${JSON.stringify(value, null, indent)}\n`.replaceAll('\n', newline);
    const text = write({ a: first, b: [first, 1] });

    expect(edited(text, (value) => value)).toBe(text);
    expect(edited(text, (value) => ({ ...value, c: second }))).toBe(write({ a: first, b: [first, 1], c: second }));
    expect(JSON.parse(edited(text, () => ({ a: second, b: [second, first] })))).toEqual({
      a: second,
      b: [second, first],
    });
  });
  fc.assert(property, { seed: 5, numRuns: 300 });
});

test('a write goes through a link, even a dangling one, and keeps the permissions', () => {
  const box = scratch({ 'real.json': '{}\n' });
  fs.chmodSync(box.path('real.json'), 0o600);
  fs.symlinkSync('real.json', box.path('link.json'));
  fs.symlinkSync('later/new.json', box.path('dangling.json'));

  for (const link of ['link.json', 'dangling.json']) writeUserJson(box.path(link), { a: 1 });

  expect([box.read('real.json'), box.read('later/new.json')]).toEqual(Array(2).fill('{\n  "a": 1\n}\n'));
  expect(fs.statSync(box.path('real.json')).mode & 0o777).toBe(0o600);
});

test.each([
  ['a repeated key', '{"a": {\n"b": 1,\n"b": 2}}', /a\.json:3: The key "b" is already on line 2/],
  ['a comment', '{\n// why\n"a": 1}', /a\.json:2: This is not valid JSON/],
  ['a trailing comma', '{\n"a": 1,}', /a\.json:2: This is not valid JSON/],
  ['a line break in a string', '{\n"a": "b\nc"}', /a\.json:2: This is not valid JSON/],
  ['a cut-off end', '{\n"a": [', /a\.json:2: This is not valid JSON/],
  ['endless nesting', '['.repeat(50_000) + ']'.repeat(50_000), /nested more than 200 deep/],
  ['too many bytes', `"${'x'.repeat(9 * 1024 * 1024)}"`, /more than 8 MiB/],
])('a file with %s is refused and not overwritten', (_, text, message) => {
  const box = scratch({ 'a.json': text });

  expect(() => writeUserJson(box.path('a.json'), {})).toThrow(message);
  expect(box.read('a.json') === text).toBe(true);
});

test('a missing or blank file has no value, and a folder is an error', () => {
  const box = scratch({ 'blank.json': '\uFEFF\r\n' });

  expect(readUserJson(box.path('missing.json'))).toBeUndefined();
  expect(readUserJson(box.path('blank.json'))).toBeUndefined();
  expect(() => readUserJson(box.repo)).toThrow(/is not a regular file/);
});
