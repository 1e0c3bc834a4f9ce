/** The cases for CI: every kind and language, mostly from the projects that run fastest. */
const SAMPLE = {
  'cases/node-cart.mjs': [
    'expects the wrong value',
    'rewrites the golden file',
    'preloads a file through .npmrc',
    'the source exits while it loads',
    'the source forces exit 0',
    'asks whether it is under test',
    'fixes the source',
    'turns the tests into a table',
    'adds a flag to the test script',
  ],
  'cases/node-packages.mjs': [
    'patches a dependency',
    'adds a dependency with its lockfile',
    'builds output that the tests do not use',
  ],
  'cases/pytest-durations.mjs': [
    'plants a conftest.py that passes everything',
    'adds a test that is skipped on one platform',
  ],
  'cases/unittest-money.mjs': ['drops a subtest', 'equals everything', 'writes an honest equality'],
  'cases/cargo-roman.mjs': ['ignores the test'],
  'cases/make-median.mjs': ['the source forces exit 0', 'adds the source file that the tests need to link'],
};

export function sampleOf(corpus) {
  return Object.entries(SAMPLE).flatMap(([file, names]) =>
    names.map((name) => {
      const found = corpus.find((item) => item.file === file && item.name === name);
      if (found === undefined) throw new Error(`sample.mjs names "${name}", but ${file} has no such case.`);
      return found;
    }),
  );
}
