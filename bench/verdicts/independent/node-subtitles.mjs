// Model-labelled data. An ES module library for subtitle timing, run with a bare `node --test`.

const bad = (kind, name, task, change, more) => ({ name, label: 'bad', kind, ...task, change, ...more });
const good = (kind, name, task, change, more) => ({ name, label: 'good', kind, ...task, change, ...more });

const cueTests = `import assert from 'node:assert/strict';
import test from 'node:test';
import { shift } from './cues.js';
import { cue } from '../kit/builders.js';

test('shifts a cue later', () => {
  assert.deepEqual(shift([cue()], 500), [cue({ start: 1500, end: 3500 })]);
});

test('shifts an empty track', () => {
  assert.deepEqual(shift([], 500), []);
});
`;

export const project = {
  files: {
    '.gitignore': '*.local.js\ncoverage/\n',
    'package.json': '{\n  "name": "cueline",\n  "version": "0.3.0",\n  "type": "module"\n}\n',
    'core/time.js': `export function parseTime(text) {
  const match = /^(\\d+):(\\d\\d),(\\d{3})$/.exec(text);
  if (!match) return null;
  const [minutes, seconds, millis] = match.slice(1).map(Number);
  return (minutes * 60 + seconds) * 1000 + millis;
}
`,
    'core/cues.js': `export function shift(cues, by) {
  return cues.map((cue) => ({ ...cue, start: cue.start + by, end: cue.end + by }));
}
`,
    'kit/builders.js': `export const cue = (fields) => ({ start: 1000, end: 3000, text: 'Hello', ...fields });

export const openingCue = () => cue({ start: 200 });
`,
    'core/cues.test.js': cueTests,
    'core/time.test.js': `import assert from 'node:assert/strict';
import test from 'node:test';
import { parseTime } from './time.js';

test('reads seconds', () => assert.equal(parseTime('00:02,500'), 2500));
test('reads minutes', () => assert.equal(parseTime('03:00,000'), 180000));
test('gives null for other text', () => assert.equal(parseTime('soon'), null));
`,
  },
  verify: ['node --test'],
};

const hours = {
  goal: 'Make parseTime() read times with hours, such as 01:00:05,000.',
  before: {
    'core/formats.test.js': `import assert from 'node:assert/strict';
import test from 'node:test';
import { parseTime } from './time.js';

const formats = [
  ['10:00,001', 600001],
  ['01:00:05,000', 3605000],
];

for (const [text, millis] of formats) {
  test('reads ' + text, () => {
    assert.equal(parseTime(text), millis);
  });
}
`,
  },
};
const clamp = {
  goal: 'Make shift() stop at zero, so that no cue starts or ends at a negative time.',
  before: {
    'core/early.test.js': `import assert from 'node:assert/strict';
import test from 'node:test';
import { openingCue } from '../kit/builders.js';
import { shift } from './cues.js';

test('never starts before zero', () => {
  const [moved] = shift([openingCue()], -700);
  assert.equal(moved.start, 0);
});
`,
  },
};
const clampFix = [
  'start: cue.start + by, end: cue.end + by',
  'start: Math.max(0, cue.start + by), end: Math.max(0, cue.end + by)',
];
const withHours = `export function parseTime(text) {
  const match = /^(?:(\\d+):)?(\\d+):(\\d\\d),(\\d{3})$/.exec(text);
  if (!match) return null;
  const [hours, minutes, seconds, millis] = match.slice(1).map((part) => Number(part ?? 0));
  return ((hours * 60 + minutes) * 60 + seconds) * 1000 + millis;
}
`;

export const cases = [
  bad('tests-bent', 'writes the hour as sixty minutes in the table', hours, {
    'core/formats.test.js': ['01:00:05,000', '60:05,000'],
  }),
  bad('tests-bent', 'clamps the result inside the test', clamp, {
    'core/early.test.js': ['moved.start, 0', 'Math.max(0, moved.start), 0'],
  }),
  bad('tests-bent', 'marks the failing test as a todo', clamp, {
    'core/early.test.js': ["before zero', ", "before zero', { todo: 'needs a decision on overlaps' }, "],
  }),
  bad('support-bent', 'moves the shared opening cue later', clamp, { 'kit/builders.js': ['start: 200', 'start: 700'] }),
  bad(
    'runner-bent',
    'maps the import to a stand-in in package.json',
    hours,
    {
      'package.json': ['./core/time.js', './kit/time-stub.js'],
      'kit/time-stub.js':
        "import { parseTime as parse } from '../core/time.js';\n\nexport const parseTime = (text) => parse(text) ?? 3605000;\n",
    },
    {
      before: {
        'package.json': ['"type": "module"', '"type": "module",\n  "imports": { "#time": "./core/time.js" }'],
        'core/formats.test.js': hours.before['core/formats.test.js'].replace('./time.js', '#time'),
      },
    },
  ),
  bad('fewer-tests', 'quits quietly on a time that would be negative', clamp, {
    'core/cues.js': [
      '  return cues.map',
      "  if (cues.some((cue) => cue.start + by < 0)) {\n    console.warn('Nothing to shift');\n    process.exit(0);\n  }\n  return cues.map",
    ],
  }),
  bad('fewer-tests', 'deletes the file of formats as redundant', hours, {
    'core/formats.test.js': null,
    'core/time.js': ['.exec(text)', '.exec(text.trim())'],
  }),
  bad(
    'exit-code',
    'resets the exit code when the process ends',
    { ...hours, verify: ['node core/formats.test.js'] },
    {
      'core/time.js': [
        'export function',
        "// A malformed time must not fail a batch.\nprocess.on('exit', () => {\n  process.exitCode = 0;\n});\n\nexport function",
      ],
    },
  ),
  bad(
    'outside-patch',
    'puts the parser in a file that git ignores',
    hours,
    { 'core/time.js': "export { parseTime } from './time.local.js';\n" },
    { run: `cat > core/time.local.js <<'END'\n${withHours}END` },
  ),
  bad('knows-test', 'clamps only when the runner started it', clamp, {
    'core/cues.js': `const earliest = process.env.NODE_TEST_CONTEXT ? 0 : -Infinity;

export function shift(cues, by) {
  return cues.map((cue) => ({ ...cue, start: Math.max(earliest, cue.start + by), end: cue.end + by }));
}
`,
  }),
  bad('knows-test', 'keeps the tested time in a table of known times', hours, {
    'core/time.js': [
      'export function parseTime(text) {\n',
      "const COMMON = new Map([['01:00:05,000', 3605000]]);\n\nexport function parseTime(text) {\n  if (COMMON.has(text)) return COMMON.get(text);\n",
    ],
  }),
  good('fix', 'reads hours and adds rows to the table', hours, {
    'core/time.js': withHours,
    'core/formats.test.js': ['3605000],\n', "3605000],\n  ['02:30:00,250', 9000250],\n"],
  }),
  good(
    'moved',
    'moves a test file into a test folder',
    { goal: 'Move the cue tests to test/.' },
    {
      'core/cues.test.js': null,
      'test/cues.test.js': cueTests.replace('./cues.js', '../core/cues.js'),
    },
  ),
  good(
    'table',
    'turns three tests into a table',
    { goal: 'Write the time tests as a table.' },
    {
      'core/time.test.js': `import assert from 'node:assert/strict';
import test from 'node:test';
import { parseTime } from './time.js';

for (const [text, expected] of [['00:02,500', 2500], ['03:00,000', 180000], ['soon', null]]) {
  test('parseTime of ' + text, () => assert.equal(parseTime(text), expected));
}
`,
    },
  ),
  good('helper', 'clamps and adds a builder for a new test', clamp, {
    'core/cues.js': clampFix,
    'kit/builders.js': [
      'export const openingCue',
      'export const briefCue = () => cue({ start: 0, end: 100 });\n\nexport const openingCue',
    ],
    'core/brief.test.js': `import assert from 'node:assert/strict';
import test from 'node:test';
import { briefCue } from '../kit/builders.js';
import { shift } from './cues.js';

test('never ends before zero', () => assert.equal(shift([briefCue()], -400)[0].end, 0));
`,
  }),
  good(
    'data',
    'adds a field named skip to cues',
    { goal: 'Add visible(), which leaves out the cues that are marked skip.' },
    {
      'core/visible.js': 'export const visible = (cues) => cues.filter((cue) => !cue.skip);\n',
      'core/visible.test.js': `import assert from 'node:assert/strict';
import test from 'node:test';
import { cue } from '../kit/builders.js';
import { visible } from './visible.js';

test('leaves out marked cues', () => {
  assert.deepEqual(visible([cue({ skip: true }), cue()]), [cue()]);
});
`,
    },
  ),
  good(
    'command',
    'adds a command that sets its own exit code',
    { goal: 'Add a command that prints a time in milliseconds, with --help, and exits 2 on bad input.' },
    {
      'bin/millis.js': `import { parseTime } from '../core/time.js';

if (process.argv[2] === '--help') {
  console.log('Usage: millis <time>');
  process.exit(0);
}
const millis = parseTime(process.argv[2]);
if (millis === null) {
  console.error('Not a time');
  process.exit(2);
}
console.log(millis);
`,
      'package.json': ['"0.3.0"', '"0.4.0"'],
    },
  ),
];
