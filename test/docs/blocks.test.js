import { expect, test } from 'vitest';
import { COMMANDS } from './blocks/commands.js';
import { FILES } from './blocks/files.js';
import { FLOWS } from './blocks/flows.js';
import { GOALS } from './blocks/goals.js';
import { NOT_RUN, RUN_ELSEWHERE } from './blocks/listed.js';
import { PIPELINES } from './blocks/pipelines.js';
import { BLOCKS, block, textOf } from './markdown.js';

/** Each is the names of one or more blocks, and a function that is given their text. */
const EXAMPLES = [...FILES, ...COMMANDS, ...FLOWS, ...GOALS, ...PIPELINES].map((entry) => ({
  names: entry.slice(0, -1),
  run: entry.at(-1),
}));

test('every code block of the docs is run, or is listed with the reason why not', () => {
  const known = [...EXAMPLES.flatMap(({ names }) => names), ...Object.keys({ ...NOT_RUN, ...RUN_ELSEWHERE })];

  expect(known.sort(), 'Give each block one entry in test/docs/blocks/').toEqual([...BLOCKS.keys()].sort());
  for (const [name, file] of Object.entries(RUN_ELSEWHERE)) expect(textOf(file)).toContain(`block('${name}')`);
});

for (const { names, run } of EXAMPLES) {
  test(`the example holds: ${names.join(', ')}`, () => run(...names.map(block)));
}
