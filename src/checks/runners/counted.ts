import type { Runner } from './runner.ts';
import { countsOnly, named, numberFirst, summed, wordFirst } from './summary.ts';

/** Runners of which only the summary is read. */
export const COUNTED: Runner[] = [
  { name: 'Jest', command: /^jest( |$)/, open: countsOnly([/^Tests: +\d+ .*\btotal$/, numberFirst]) },
  { name: 'Vitest', command: /^vitest( |$)/, open: countsOnly([/^ *Tests +\d+ [a-z].*\(\d+\)$/, summed]) },
  { name: 'Mocha', command: /^mocha( |$)/, open: countsOnly([/^ +\d+ (passing \(\w+\)|failing|pending)$/, summed]) },
  {
    name: 'Go',
    command: /^go test( |$)/,
    open: countsOnly(
      [/^--- PASS: \S+ \(/, () => ({ run: 1 })],
      [/^--- FAIL: \S+ \(/, () => ({ run: 1, failures: 1 })],
      [/^--- SKIP: \S+ \(/, () => ({ run: 1, skipped: 1 })],
    ),
  },
  { name: 'Cargo', command: /^cargo test( |$)/, open: countsOnly([/^test result: (ok|FAILED)\. \d+ passed;/, summed]) },
  {
    name: 'Maven',
    open: countsOnly([
      /^(\[\w+\] )?Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+(, Flakes: \d+)?$/,
      wordFirst,
    ]),
  },
  { name: 'Gradle', open: countsOnly([/^\d+ tests? completed, \d+ /, numberFirst]) },
  {
    name: 'dotnet',
    open: countsOnly([/^((Passed|Failed|Skipped)! +- Failed: +\d+|Test summary: total: \d+)/, wordFirst]),
  },
  {
    name: 'CTest',
    open: countsOnly([/^\d+% tests passed(?:, (?<failures>\d+) tests? failed)? out of (?<run>\d+)$/, named]),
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
