const FOLDERS = ['test', 'tests', 'Test', 'Tests', 'spec', 'testdata', '__tests__', '__mocks__', '__snapshots__'];

/** What a `testing` task may change, in the usual conventions. Match with regard to letter case: `Latest.java` is no test. */
export const DEFAULT_TEST_PATTERNS: string[] = [
  ...FOLDERS.map((folder) => `**/${folder}/**`),

  // JavaScript and TypeScript
  '**/*{.test,.spec,.cy,.e2e,.e2e-spec,.test-d,_test,-test}.{js,jsx,mjs,cjs,ts,tsx,mts,cts}',
  '**/{test,test-*}.{js,mjs,cjs,ts}',
  '**/{e2e,cypress,__fixtures__}/**',

  // Python
  '**/{test_*,*_test,test,tests,conftest}.py',

  // Java and its neighbours
  '**/*{Test,Tests,TestCase}.{java,kt,scala,groovy}',
  '**/*[a-z0-9]IT.java',
  '**/Test[A-Z]*.java',
  '**/src/{androidTest,integrationTest,testFixtures}/**',

  // Go and Rust
  '**/*_test.go',
  '**/{tests,*_test,*_tests}.rs',

  // C and C++
  '**/{test_*,*_test,*_tests,*_unittest,*.test,*Test,*Tests}.{c,cc,cpp,cxx,h,hpp}',

  // C#
  '**/*{Test,Tests}.cs',
  '**/*{.Test,.Tests,.UnitTests,.IntegrationTests}/**',

  // Ruby
  '**/{test_*,*_test,*_spec}.rb',
];
