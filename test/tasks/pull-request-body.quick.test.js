import os from 'node:os';
import { expect, test } from 'vitest';
import { templateAmong } from '../../src/git/pull-request-template.ts';
import { plain } from '../../src/tasks/delivery-text.ts';
import { pullRequestBody, withoutLocalPaths } from '../../src/tasks/pull-request-body.ts';

const PARTS = { goal: 'GOAL', proof: 'PROOF', limitations: 'LIMITS' };
const linesOf = (template, parts = PARTS) => pullRequestBody(parts, template).split('\n').filter(Boolean).join('|');
const REST = '## Proof|PROOF|## Limitations|LIMITS';

test.each([
  [undefined, `## Goal|GOAL|${REST}`],
  ['Thanks!\n- [ ] Tests\n', `## Goal|GOAL|Thanks!|- [ ] Tests|${REST}`],
  ['# Risks\n# How was it tested?\n# Summary\n# Why', '# Risks|LIMITS|# How was it tested?|PROOF|# Summary|GOAL|# Why'],
  ['<!--\n## Summary\n-->\n```\n# What\n```', `## Goal|GOAL|<!--|## Summary|-->|\`\`\`|# What|\`\`\`|${REST}`],
  [
    '## Types of changes\n## Why <!-- a\nb -->\n- [ ] x',
    `## Types of changes|## Why <!-- a|b -->|GOAL|- [ ] x|${REST}`,
  ],
  ['**What changed?**\n\nTesting\n---\n', '**What changed?**|GOAL|Testing|---|PROOF|## Limitations|LIMITS'],
])('the parts find their places in the template %j', (template, expected) => {
  expect(linesOf(template)).toBe(expected);
});

test('a long goal is cut, and a code block that it leaves open is closed', () => {
  const body = pullRequestBody({ ...PARTS, goal: `\`\`\`js\n${'x'.repeat(100_000)}`, closing: 'Closes #1' });
  expect(body.length).toBeLessThan(65_536);
  expect(body).toMatch(/x…\n```\n\n## Proof.*\n\nCloses #1\n$/s);
});

test.each([
  [['docs/pull_request_template.md', 'PULL_REQUEST_TEMPLATE', '.github/Pull_Request_Template.txt'], 2],
  [['docs/PULL_REQUEST_TEMPLATE.md', 'src/pull_request_template.md'], 0],
  [['.github/PULL_REQUEST_TEMPLATE/only.md'], 0],
  [['.github/PULL_REQUEST_TEMPLATE/bug.md', '.github/PULL_REQUEST_TEMPLATE/default.md'], 1],
  [['.github/PULL_REQUEST_TEMPLATE/bug.md', '.github/PULL_REQUEST_TEMPLATE/release.md'], -1],
])('among %j, the template is number %i', (files, index) => {
  expect(templateAmong(files)).toBe(files[index]);
});

test.each(['@boss', 'fixes #12', 'Closes acme/sum#12', 'resolves gh-12', 'fix https://github.com/a/b/issues/12'])(
  'untrusted text cannot say %s',
  (text) => {
    expect(plain(text)).not.toMatch(/@b|[#/-]12/);
    expect(plain(text).replaceAll('\u200B', '')).toBe(text);
  },
);

test("the machine's folders are taken out of paths, and words that only contain their names stay", () => {
  const text = `/app/src/a.js, cd /app, ${os.homedir()}/.npmrc, src/app/b.js, /apple`;
  expect(withoutLocalPaths(text, ['/app'])).toBe('src/a.js, cd ., ~/.npmrc, src/app/b.js, /apple');
});
