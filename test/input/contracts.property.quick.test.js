import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseContract } from '../../src/contract/parse.ts';
import { compileScope } from '../../src/contract/scope.ts';
import { flawOfWorkspacePath, normalizeWorkspacePath } from '../../src/contract/workspace-path.ts';
import { itemsUnder } from '../../src/flows/pipeline/plans/add.ts';
import { SEEDED, soup } from './generators.js';

const joined = (separator, ...parts) => fc.tuple(...parts).map((values) => values.flat().join(separator));
const some = (item) => fc.uniqueArray(item, { minLength: 1, maxLength: 4 });

const folders = fc.array(fc.constantFrom('src', 'é', '__tests__', '[id]', 'a-b'), { minLength: 1, maxLength: 3 });
const file = joined('/', folders, fc.constantFrom('a.ts', '__init__.py', 'B.js'));
const pattern = fc.oneof(file, joined('/', folders, fc.constantFrom('**', '*.ts', '**/*.{js,ts}')));
const command = fc.constantFrom('npm test', 'node a.js "# b"', 'pytest -k "a or b"', 'go test ./...', 'make a | cat');
const bullet = fc.constantFrom('- ', '* ', '1. ', '2) ', '- [ ] ', '- [x] ');

const DECOYS = [
  '',
  '<!--\n## In Scope\n- `hidden/a.ts`\n-->',
  '> ## Verification\n> - `npm run quoted`',
  '## Notes\n````md\n## In Scope\n- `example/a.ts`\n```sh\nnpm run example\n```\n````',
  '## Background\n- `other/a.ts`\n- `npm run other`',
];

const layout = fc.record({
  heading: fc.constantFrom(
    (name) => `## ${name}`,
    (name) => `## 2. ${name.toUpperCase()}:`,
    (name) => `## **${name}** ##`,
    (name) => `${name}\n---`,
  ),
  list: fc.oneof(
    bullet.map((mark) => (items) => items.map((item) => `${mark}\`${item}\``).join('\n')),
    fc.constantFrom(
      (items) => items.map((item) => `- \`${item}\` (see the goal)`).join('\n\n'),
      (items) => `- ${items.map((item) => `\`${item}\``).join(', ')}`,
      (items) => `\`\`\`\n${items.join('\n')}\n\`\`\``,
    ),
  ),
  decoy: fc.constantFrom(...DECOYS),
});

test('sections give what they list, in any order and layout, and nothing from comments, quotes or examples', () => {
  const lists = fc.tuple(some(pattern), some(pattern), some(command));
  const order = fc.shuffledSubarray([0, 1, 2], { minLength: 3 });

  const property = fc.property(lists, fc.tuple(layout, layout, layout), order, (items, layouts, indexes) => {
    const sections = ['In Scope', 'Out of Scope', 'Verification'].map((name, index) => {
      const { heading, list, decoy } = layouts[index];
      return [heading(name), list(items[index]), decoy].join('\n\n');
    });
    const body = ['# Title', ...indexes.map((index) => sections[index])].join('\n\n');
    const { scope, outOfScope, checks } = parseContract(body, '/nowhere/a__b__c.pending.md');

    expect([scope, outOfScope, checks.map((check) => check.command)], body).toEqual(items);
  });
  fc.assert(property, SEEDED);
});

test('a scope entry that is accepted stays inside the workspace, however it was typed', () => {
  const typed = soup([...'/\\.*?[]{},~a', '..', '**', 'c:', '{a,..}', './'], 8);

  const property = fc.property(typed, (entry) => {
    fc.pre(flawOfWorkspacePath(entry) === null);
    expect(normalizeWorkspacePath(entry)).not.toMatch(/^\/|\\|(^|\/)\.\.(\/|$)/);
  });
  fc.assert(property, { ...SEEDED, numRuns: 1000 });
});

test('a file is allowed by its name or any folder above it, and denying either wins over any scope', () => {
  const property = fc.property(file, fc.nat(), fc.array(pattern), (path, depth, others) => {
    const names = path.split('/');
    const entry = names.slice(0, 1 + (depth % names.length)).join('/');

    expect(compileScope({ scope: [...others, entry], outOfScope: [] }).allows(path)).toBe(true);
    expect(compileScope({ scope: [entry], outOfScope: [] }).allows(`${entry}x`)).toBe(false);
    expect(compileScope({ scope: [...others, path], outOfScope: [entry.toUpperCase()] }).allows(path)).toBe(false);
  });
  fc.assert(property, SEEDED);
});

test('the items under a heading are its own, whatever marks them', () => {
  const item = fc.tuple(bullet, soup([...'a #*`-1.é']));

  const property = fc.property(fc.array(item), fc.array(item), fc.constantFrom('##', '###'), (own, other, level) => {
    const listed = (items) => items.map(([mark, text]) => `${mark}Do ${text}\n`).join('');
    const body = `Steps\n${listed(other)}${level} Steps\n${listed(own)}## Notes on steps\n${listed(other)}`;

    expect(itemsUnder(/steps/i, body)).toEqual(own.map(([, text]) => `Do ${text}`.trim()));
  });
  fc.assert(property, SEEDED);
});
