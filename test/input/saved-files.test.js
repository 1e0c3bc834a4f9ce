import { describe, expect, test } from 'vitest';
import { loadConfig } from '../../src/config/load.ts';
import { readContract } from '../../src/contract/parse.ts';
import { findPlan } from '../../src/flows/phases/plan-files.ts';
import { TEXT_PAGES } from '../../src/notebook/format.ts';
import { sandbox } from '../support/sandbox.js';
import { LONGRUN_STATE } from './samples.js';

const WORDS = LONGRUN_STATE.objective;
const json = (value) => `${JSON.stringify(value, null, 2)}\n`;
const CONTRACT = 'a__b__c.pending.md';

async function answerOf(box, ...args) {
  const { error, ...answer } = await box.json(args);
  if (error) throw Object.assign(new Error(error.message), error);
  return answer;
}

const KINDS = [
  {
    file: CONTRACT,
    text: `---\nscope:\n  - src\n---\n# ${WORDS}\n\n## Verification\n\`\`\`sh\nnpm test \\\n  --all\n\`\`\`\n`,
    read: (box) => readContract(box.path(CONTRACT)).contract,
    expected: { title: WORDS, scope: ['src'], checks: [{ command: 'npm test --all' }], warnings: [] },
  },
  {
    file: 'agentctl.config.json',
    text: `// A comment ends with its line.\n${json({ contractsDir: WORDS, maxAttempts: 2 })}`,
    read: (box) => loadConfig([box.repo]).config,
    expected: { contractsDir: WORDS, maxAttempts: 2 },
  },
  {
    file: 'phases/mvp/index.json',
    text: json({ steps: [{ step: 0, name: WORDS, status: 'pending' }] }),
    read: (box) => findPlan(box.repo, 'mvp'),
    expected: { steps: [{ step: 0, name: WORDS, status: 'pending' }] },
  },
  {
    file: '.ai-session/state.json',
    text: json({ goal: WORDS, open: ['review'] }),
    read: (box) => answerOf(box, 'state'),
    expected: { goal: WORDS, open: ['review'] },
  },
  {
    file: '.codex-longrun/state.json',
    text: json(LONGRUN_STATE),
    beside: Object.fromEntries(TEXT_PAGES.map((page) => [`.codex-longrun/${page}`, '# Notes\n'])),
    read: (box) => answerOf(box, 'longrun', 'status'),
    expected: { objective: WORDS, criteria: [{ text: 'It adds' }] },
  },
];

const utf16 = (text) => Buffer.from(text, 'utf16le');

const ENCODINGS = {
  'UTF-8': (text) => Buffer.from(text),
  'UTF-8 with a mark': (text) => Buffer.from(`\uFEFF${text}`),
  'UTF-16LE': utf16,
  'UTF-16LE with a mark': (text) => utf16(`\uFEFF${text}`),
  'UTF-16BE': (text) => utf16(text).swap16(),
  'UTF-16BE with a mark': (text) => utf16(`\uFEFF${text}`).swap16(),
};

const UNREADABLE = [
  ['Windows-1252', (text) => Buffer.from(text.replace('登录', ''), 'latin1'), /line \d+ is in another encoding/],
  ['UTF-32', (text) => Buffer.from(Uint32Array.from(`\uFEFF${text}`, (one) => one.codePointAt(0)).buffer), /UTF-32/],
  ['half of UTF-16', (text) => utf16(`\uFEFF${text}`).subarray(0, -1), /cut short/],
];

describe.each(KINDS)('$file', ({ file, text, beside, read, expected }) => {
  async function readSaved(box, bytes) {
    box.write(file, bytes);
    return read(box);
  }
  const project = () => sandbox({ files: beside ?? {}, git: false });

  test.each(Object.keys(ENCODINGS))('reads the same in %s, with any line ending', async (encoding) => {
    const box = project();
    for (const newline of ['\n', '\r\n', '\r']) {
      const bytes = ENCODINGS[encoding](text.replaceAll('\n', newline));
      expect(await readSaved(box, bytes), JSON.stringify(newline)).toMatchObject(expected);
    }
  });

  test.each(UNREADABLE)('is refused in %s, with the cause', async (_, encode, cause) => {
    await expect(readSaved(project(), encode(text))).rejects.toThrow(cause);
  });
});
