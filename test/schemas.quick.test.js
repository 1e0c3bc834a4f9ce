import fs from 'node:fs';
import { expect, test } from 'vitest';
import { configJsonSchema } from '../src/config/schema.ts';
import { contractJsonSchema } from '../src/contract/schema.ts';
import { resultJsonSchema } from '../src/evidence/result.ts';

test.each([
  ['config', configJsonSchema],
  ['contract', contractJsonSchema],
  ['result', resultJsonSchema],
])('the published %s schema is current', (name, generate) => {
  const published = fs.readFileSync(new URL(`../schemas/${name}.schema.json`, import.meta.url), 'utf8');

  expect(JSON.parse(published), 'Run `npm run schemas`').toEqual(generate());
});
