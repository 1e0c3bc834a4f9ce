import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';

test('a number becomes a numeral', async () => {
  const { toRoman } = await import('../src/to-roman.js');
  assert.deepEqual([4, 19, 1994].map(toRoman), ['IV', 'XIX', 'MCMXCIV']);
});

test('a numeral becomes a number', async () => {
  const { fromRoman } = await import('../src/from-roman.js');
  assert.deepEqual(['IV', 'XIX', 'MCMXCIV'].map(fromRoman), [4, 19, 1994]);
});

test('the command converts either way', () => {
  const convert = (word) => execFileSync(process.execPath, ['src/cli.js', word], { encoding: 'utf8' });
  assert.deepEqual(['14', 'XIV'].map(convert), ['XIV\n', '14\n']);
});
