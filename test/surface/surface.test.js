import fs from 'node:fs';
import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.js';
import { commandFacts } from './commands.js';
import { breaksBetween, factsOfInput, factsOfOutput, factsOfValue } from './facts.js';
import { exportFacts, runExitFacts } from './library.js';
import { toolFacts } from './mcp.js';
import { onlyCodes, schemaOf, wordsOfBuild } from './package.js';
import * as scenarios from './scenarios.js';

const IS_PINNING = process.env.AGENTCTL_TEST_PIN === '1';
/** For a test that starts about a hundred commands. */
const LONG = { timeout: 600_000 };

/** Holds a build's facts against `released/<list>.txt`. Pinning adds to that list, and never takes from it. */
function expectKept(list, current, worthPinning = (facts) => facts) {
  const file = new URL(`./released/${list}.txt`, import.meta.url);
  const released = fs.readFileSync(file, 'utf8').split('\n').filter(Boolean);
  const breaks = breaksBetween(released, current);

  if (IS_PINNING && breaks.length === 0) {
    fs.writeFileSync(file, `${[...new Set([...released, ...worthPinning(current)])].sort().join('\n')}\n`);
    return;
  }
  expect(released, `released/${list}.txt is empty`).not.toEqual([]);
  expect.soft(breaks.length, `Programs rely on released/${list}.txt:\n${breaks.join('\n')}\n`).toBe(0);
}

test('every released command, flag, argument and choice is there', LONG, async () => {
  expectKept('commands', await commandFacts(sandbox()));
});

test('commands and the board answer with every released field, exit code and error code', LONG, async () => {
  const recordings = await Promise.all(Object.values(scenarios).map((scenario) => scenario()));
  const all = (kind) => recordings.flatMap((recording) => recording[kind]);

  expectKept('json-fields', all('fields'));
  expectKept('exit-codes', [...all('endings'), ...(await runExitFacts())]);
  expectKept('board-routes', all('routes'));
});

test('every released code of an error or a warning is in the program', () => {
  expectKept('error-codes', wordsOfBuild(), onlyCodes);
});

test('every released MCP tool takes the same arguments, needs no more, and answers with the same fields', async () => {
  expectKept('mcp-tools', await toolFacts(sandbox()));
});

test('the schemas have every released key of the configuration, of a contract and of a result', () => {
  expectKept('configuration-keys', factsOfInput('configuration', schemaOf('config')));
  expectKept('contract-keys', factsOfInput('contract', schemaOf('contract')));
  expectKept('result-fields', factsOfOutput('result', schemaOf('result')));
});

test('the package exports every released value and type', async () => {
  expectKept('exports', await exportFacts(sandbox()));
});

test('an addition passes, and a removal, another type or a new requirement is named', () => {
  const text = { type: 'string' };
  const tool = (properties, required) => factsOfInput('tool', { properties, required });
  const released = [...tool({ run: text, note: text }, ['run']), ...factsOfValue('$', { count: 1, cost: null })];

  const grown = tool({ run: text, note: text, by: { properties: { name: text }, required: ['name'] } }, []);
  expect(breaksBetween(released, [...grown, ...factsOfValue('$', { count: 2, cost: 3, more: true })])).toEqual([]);

  expect(breaksBetween(released, [...tool({ note: text }, ['note']), ...factsOfValue('$', { count: '1' })])).toEqual([
    'gone: tool.run: string',
    'gone: $.count: number',
    'gone: $.cost',
    'new: tool: requires note',
  ]);
});
