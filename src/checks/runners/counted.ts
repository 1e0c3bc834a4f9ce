import { NODE_TEST } from './node.ts';
import type { Runner } from './runner.ts';
import { countsOnly, named, none, numberFirst, summed, wordFirst } from './summary.ts';

/** Runners of which only the summary is read. */
export const COUNTED: Runner[] = [
  {
    name: 'node:test (junit)',
    command: NODE_TEST,
    open: countsOnly([/^\t<!-- (tests|fail|cancelled|skipped|todo) \d+ -->$/, wordFirst]),
  },
  {
    name: 'Jasmine',
    command: /^jasmine( |$)/,
    open: countsOnly([/^\d+ specs?, \d+ failures?(, \d+ pending specs?)?$/, numberFirst], [/^No specs found$/, none]),
  },
  {
    name: 'GoogleTest',
    open: countsOnly(
      [/^\[=+\] (?<run>\d+) tests? from \d+ test (suite|case)s? ran\./, named],
      [/^\[ +FAILED +\] (?<failures>\d+) tests?, listed below/, named],
      [/^\[ +SKIPPED +\] (?<skipped>\d+) tests?, listed below/, named],
    ),
  },
  { name: 'RSpec', command: /^rspec( |$)/, open: countsOnly([/^\d+ examples?, \d+ failures?/, numberFirst]) },
  {
    name: 'Minitest',
    command: /^(rake|rails) test(:\S+)?( |$)/,
    open: countsOnly([/^\d+ (runs|tests), \d+ assertions, \d+ failures/, numberFirst]),
  },
];

/** A project's own script. It counts only where no runner was seen. */
export const script: Runner = {
  name: 'a script',
  open: countsOnly(
    [/^(?!\s*Test (?:Suites|Files)\b)\W*([a-z][a-z ]*: *)?\d+ (tests? )?passed[,;|] *\d+ (tests? )?failed\b/i, summed],
    [/^(?!\s*Test (?:Suites|Files)\b)\W*([a-z][a-z ]*: *)?\d+ (tests? )?failed[,;|] *\d+ (tests? )?passed\b/i, summed],
  ),
};
