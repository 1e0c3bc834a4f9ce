// Phases and long runs.
import { expect } from 'vitest';
import { stepText } from '../../flows/phases/planning-support.js';
import { STATE } from '../../support/longrun.js';
import { planned } from '../../support/phases.js';
import { FIX, SUM_CHECK, SUM_FILES, sandbox, until } from '../../support/sandbox.js';
import { copyOfExample, fillIn, runShell } from '../shell.js';
import { WITH_NPM_TEST } from './commands.js';

const CLAIM_DONE = `write('${STATE}', JSON.stringify({ ...JSON.parse(fs.readFileSync('${STATE}')), phase_status: 'done' })); answer();`;

const ROMAN = {
  'src/to-roman.js': `export const DIGITS = { M: 1000, CM: 900, D: 500, CD: 400, C: 100, XC: 90, L: 50, XL: 40, X: 10, IX: 9, V: 5, IV: 4, I: 1 };
    export function toRoman(number) {
      const [digit, value] = Object.entries(DIGITS).find(([, value]) => value <= number) ?? [];
      return digit ? digit + toRoman(number - value) : '';
    }`,
  'src/from-roman.js': `import { DIGITS } from './to-roman.js';
    export const fromRoman = (text) => text.match(/C[MD]|X[CL]|I[XV]|./g).reduce((sum, digit) => sum + DIGITS[digit], 0);`,
  'src/cli.js': `import { fromRoman } from './from-roman.js';
    import { toRoman } from './to-roman.js';
    const word = process.argv[2];
    console.log(String(Number(word) ? toRoman(Number(word)) : fromRoman(word)));`,
};

/** For each step of the word count: its module, a call and what that gives. */
const WORD_COUNT = [
  ['words', 'export const words = (text) => text.toLowerCase().match(/\\p{L}+/gu);', "['b', 'a', 'b']"],
  [
    'tally',
    `import { words } from './words.js';
    export const tally = (text) => [...new Set(words(text))].sort()
      .map((word) => [word, words(text).filter((other) => other === word).length]).sort((a, b) => b[1] - a[1]);`,
    "[['b', 2], ['a', 1]]",
  ],
  [
    'report',
    `import { tally } from './tally.js';
    export const report = (text) => tally(text).map(([word, count]) => count + ' ' + word).join('\\n');`,
    "'2 b\\n1 a'",
  ],
].map(([name, source, expected]) => ({
  [`src/${name}.js`]: source,
  [`test/${name}.test.js`]: `import assert from 'node:assert';
    import { ${name} } from '../src/${name}.js';
    assert.deepEqual(${name}('b a b'), ${expected});`,
}));

const writeAll = (files) => `for (const [file, text] of Object.entries(${files})) write(file, text);`;

async function expectDone(box, script) {
  await runShell(box, script);
  await until(async () => (await box.json(['longrun', 'status'])).status !== 'running');
  expect(await box.json(['longrun', 'status'])).toMatchObject({ status: 'done' });
}

export const FLOWS = [
  [
    'docs/phases.md#phase-plans sh',
    async (script) => {
      const box = planned({ steps: 1 });
      box.worker("answer({ status: 'blocked', summary: 'There is no key.' });", 'codex');

      expect(await runShell(box, script, [3, 0, 0])).toContain('There is no key.');
      expect(box.statuses()).toEqual(['pending']);
    },
  ],
  [
    'docs/phase-planning.md#planning-a-phase sh',
    async (script) => {
      const box = sandbox({ files: { ...SUM_FILES, 'plan.md': 'Add a login form.' } });
      box.worker(`report({ report: ${JSON.stringify(`=== step 0: Sum ===\n${stepText()}=== end ===\n`)} });`);

      await runShell(box, script);
      expect(box.read('phases/0-login/step0.md')).toBe(stepText());
    },
  ],
  [
    'examples/README.md#a-phase-plan sh',
    async (script) => {
      const box = copyOfExample('word-count');
      const next = `${JSON.stringify(WORD_COUNT)}.find((files) => !fs.existsSync(Object.keys(files)[0]))`;
      box.worker(`${writeAll(next)} answer();`, 'codex');

      await runShell(box, script);
      expect(box.git('log', '--format=%s').match(/^feat\(word-count\): step/gm)).toHaveLength(3);
    },
  ],
  [
    'docs/longrun.md#long-runs sh',
    (script) => {
      const box = sandbox({ files: WITH_NPM_TEST });
      box.worker(`${FIX} ${CLAIM_DONE}`, 'codex');
      return expectDone(box, script);
    },
  ],
  [
    'templates/skill/longrun.md#long-runs sh',
    (script) => {
      const box = sandbox();
      box.worker(`${FIX} ${CLAIM_DONE}`);
      return expectDone(box, fillIn(script, '<command>', SUM_CHECK));
    },
  ],
  [
    'examples/README.md#a-long-run sh',
    (script) => {
      const box = copyOfExample('roman');
      box.worker(`${writeAll(JSON.stringify(ROMAN))} ${CLAIM_DONE}`, 'codex');
      return expectDone(box, script);
    },
  ],
];
