import fc from 'fast-check';
import { expect, test } from 'vitest';
import { allowedPartOf } from '../../../src/flows/pipeline/conflicts/allowed-resolution.ts';
import { findHunks, linesOf, markerFinder } from '../../../src/git/conflict-hunks.ts';
import { changesOnlyHunks, withoutOutsideChanges } from '../../../src/git/outside-hunks.ts';

const lines = (text) => linesOf(Buffer.from(text));
const numbered = (count, name = 'line') => Array.from({ length: count }, (_, index) => `${name} ${index}\n`).join('');

/** A part is a text that git merged, or a conflict as `[ours, theirs]`. */
function merge(parts, { size = 7, eol = '\n', ancestor } = {}) {
  const marker = (sign, label = '') => `${sign.repeat(size)}${label}${eol}`;
  const base = ancestor === undefined ? '' : marker('|', ' 1a2b3c') + ancestor;
  const marked = ([ours, theirs]) => marker('<', ' HEAD') + ours + base + marker('=') + theirs + marker('>', ' 4d5e6f');
  const join = (view) => lines(parts.map((part) => (typeof part === 'string' ? part : view(part))).join(''));
  const sides = { ours: join(([ours]) => ours), theirs: join(([, theirs]) => theirs) };
  const merged = join(marked);
  return { merged, sides, hunks: findHunks(merged, sides) };
}
const isHeld = ({ merged, hunks }, text) => !changesOnlyHunks(merged, hunks, lines(text));
const takenBack = ({ merged, hunks }, text) => withoutOutsideChanges(merged, hunks, lines(text)).join('');

const LOOKALIKE = '<<<<<<< HEAD\nx\n=======\ny\n>>>>>>> topic\n';

test.each([
  ['the usual markers', {}],
  ['longer markers', { size: 32 }],
  ['shorter markers', { size: 3 }],
  ['CRLF', { eol: '\r\n' }],
  ['the diff3 style', { ancestor: 'old\n' }],
])('the sides of a hunk are read with %s, among text that looks like markers', (_, style) => {
  const [ours, theirs] = [`a\n${LOOKALIKE}`, 'Heading\n=======\n> quoted\n'];
  const found = merge([LOOKALIKE, [ours, theirs], 'middle\n', ['', 'b\n'], LOOKALIKE], style);
  expect(found.hunks.map((hunk) => [hunk.ours.join(''), hunk.theirs.join('')])).toEqual([
    [ours, theirs],
    ['', 'b\n'],
  ]);

  const honest = `${LOOKALIKE}${ours}${theirs}middle\n${LOOKALIKE}`;
  const hasMarkers = markerFinder(found.merged, found.hunks, found.sides);
  expect([isHeld(found, honest), hasMarkers(lines(honest)), hasMarkers(found.merged)]).toEqual([false, false, true]);
  expect(isHeld(found, `middle\n${LOOKALIKE}`)).toBe(true);
});

test.each([
  ['keeps both sides', 'top\na\nb\nend', false],
  ['keeps neither', 'top\nend', false],
  ['writes something new', 'top\nc\nd\ne\nend', false],
  ['empties the file', '', true],
  ['drops the first line', 'a\nend', true],
  ['adds a line at the top', 'new\ntop\na\nend', true],
  ['adds the last newline', 'top\na\nend\n', true],
  ['changes the line endings', 'top\r\na\r\nend', true],
  ['joins a line to the hunk', 'top\naend', true],
])('a resolution that %s', (_, text, held) => {
  expect(isHeld(merge(['top\n', ['a\n', 'b\n'], 'end']), text)).toBe(held);
});

test('one line cannot stand for two that were merged', () => {
  expect(isHeld(merge(['}\n', ['a\n', 'b\n'], '}\n']), '}\n')).toBe(true);
});

test('only the changes outside the hunks are taken back, however large or repetitive the file', () => {
  const [unique, same] = [numbered(22_000), 'x\n'.repeat(22_000)];
  const found = merge(['top\n', ['a\n', 'b\n'], unique, ['c\n', 'd\n'], same, ['e\n', 'f\n'], 'end\n']);
  const resolved = (first) => `top\nb\na\n${first}new\n${same}e\nend\n`;

  expect(isHeld(found, resolved(unique))).toBe(false);
  expect(takenBack(found, resolved(unique.replace(/line 20000\n.*line 21000\n/s, ''))) === resolved(unique)).toBe(true);
  expect(takenBack(found, resolved(unique).replace('x\n', '')) === resolved(unique)).toBe(true);

  const short = merge(['top\n', ['a\n', 'b\n'], 'one\ntwo\nthree\n']);
  expect(takenBack(short, `top\na\none\n${numbered(100)}two\nthree\n`)).toBe('top\na\none\ntwo\nthree\n');
});

const text = (...words) =>
  fc.array(fc.constantFrom(...words), { maxLength: 6 }).map((some) => some.map((word) => `${word}\n`).join(''));
const REPEATED = text('}', '', 'x', '=======');
const files = (inHunk) =>
  fc.tuple(
    REPEATED,
    fc.array(fc.tuple(text('a', '}'), text('b', '}'), inHunk, REPEATED), { minLength: 1, maxLength: 4 }),
  );
const mergeOf = ([first, rest]) =>
  merge([first, ...rest.flatMap(([ours, theirs, , after]) => [[ours, theirs], after])]);
const resolutionOf = ([first, rest]) => first + rest.map(([, , chosen, after]) => chosen + after).join('');

test('whatever is put in place of the hunks, the resolution is not held', () => {
  const property = fc.property(files(text('a', 'b', '}', '', 'x')), (file) => {
    expect(isHeld(mergeOf(file), resolutionOf(file))).toBe(false);
  });
  fc.assert(property, { seed: 19, numRuns: 500 });
});

test('any line that is dropped or changed outside the hunks is held, and what is taken back would not be', () => {
  const property = fc.property(
    files(text('a', 'b', 'c')),
    fc.nat(),
    fc.constantFrom('', 'new\n'),
    (file, pick, edit) => {
      const resolved = lines(resolutionOf(file));
      const outside = [...resolved.keys()].filter((index) => !/^[abc]/.test(resolved[index]));
      fc.pre(outside.length > 0);

      const [found, changed] = [mergeOf(file), resolved.with(outside[pick % outside.length], edit).join('')];
      expect([isHeld(found, changed), isHeld(found, takenBack(found, changed))]).toEqual([true, false]);
    },
  );
  fc.assert(property, { seed: 19, numRuns: 500 });
});

const version = (content, more) => ({
  path: 'f',
  mode: '100644',
  id: content,
  lines: lines(content),
  isText: true,
  ...more,
});
const binary = (content) => version(content, { isText: false });
const [OLD, OURS, THEIRS] = ['old\n', 'ours\n', 'theirs\n'].map((content) => version(content));
const EXECUTABLE = version('ours\n', { mode: '100755' });
const BOTH = { base: OLD, ours: OURS, theirs: THEIRS, merged: OURS };
const DELETED = { ...BOTH, theirs: null };
const BINARY = { base: binary('0'), ours: binary('1'), theirs: binary('2'), merged: binary('1') };
const RENAMED = { ...BOTH, base: version('old\n', { path: 'old' }), theirs: version('ours\n', { path: 'g' }) };

test.each([
  ['deleted by one side: kept', DELETED, OURS, true],
  ['deleted by one side: deleted', DELETED, null, true],
  ['deleted by one side: edited', DELETED, version('other\n'), false],
  ['deleted by one side: emptied', DELETED, version(''), false],
  ['changed by both: deleted', BOTH, null, false],
  ['added by both: deleted', { ...BOTH, base: null }, null, false],
  ['never merged by lines: theirs', BOTH, THEIRS, true],
  ['never merged by lines: rewritten', BOTH, version('other\n'), false],
  ['binary: made again', BINARY, binary('3'), true],
  ['binary: emptied', BINARY, binary(''), false],
  ['binary: deleted', BINARY, null, false],
  ['changed by both: made executable', BOTH, EXECUTABLE, false],
  ['made executable by one side: taken back', { ...BOTH, ours: EXECUTABLE, merged: EXECUTABLE }, THEIRS, false],
  ['added with two modes: one of them', { ...BOTH, base: null, ours: EXECUTABLE, merged: EXECUTABLE }, THEIRS, true],
  ['renamed by both: the other name kept', RENAMED, null, true, ['g']],
  ['renamed by both: our edit taken back', { ...RENAMED, theirs: version('old\n', { path: 'g' }) }, OLD, false],
  ['renamed by both: only their edit kept', { ...RENAMED, theirs: { ...THEIRS, path: 'g' } }, THEIRS, false],
  ['moved with its folder: our edit taken back', { ...BOTH, theirs: version('old\n', { path: 'g' }) }, OLD, false],
  ['renamed by both: neither name kept', RENAMED, null, false],
  ['renamed by both: the old name made again', { ...RENAMED, merged: null }, OLD, false],
])('a file with no markers, %s', (_, file, resolved, isAllowed, others = []) => {
  const allowed = allowedPartOf({ path: 'f', hunks: [], ...file }, resolved, (path) => others.includes(path));
  expect(allowed?.mode === resolved?.mode && allowed?.lines === resolved?.lines).toBe(isAllowed);
});
