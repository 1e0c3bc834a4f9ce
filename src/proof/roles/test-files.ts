/* Decides whether a whole file is a test, or something that tests stand on. */
import path from 'node:path';
import { isInLocalTestPackage } from './declared-files.ts';
import { DOCS_FOLDER, PROJECT_FILE, PROSE_FILE, RUNNER_FILE, SOURCE_FOLDER } from './file-names.ts';
import { hintOf, isNamedLikeCheck, isNamedLikeProductData, topicOf } from './hints.ts';
import { isKnownTest, judges, judgesOtherCode } from './known-tests.ts';
import { LINKS_PRODUCT, type ProjectState } from './project-state.ts';
import type { Referrer } from './reference-index.ts';
import { isRustTestModule } from './rust-tests.ts';
import { isSubject, isUsedToTestOtherCode, liesApart, usersOf } from './users.ts';

const JVM_TEST_FOLDER = /(?:^|\/)src\/test\/(?:java|kotlin|scala|groovy|resources)\//;

export function servesTests(file: string, state: ProjectState): boolean {
  if (state.isNamedAsTest(file)) return !isMisnamedSource(file, state);
  if (file.endsWith('.rs') && isRustTestModule(file, state.tree)) return true;
  if (state.project.isNamedInScope(file) && isDoubtful(file, state)) return false;
  if (isInLocalTestPackage(file, state.tree)) return true;
  if (isKnownTest(file, state)) return !usersOf(file, state).product;
  if (PROJECT_FILE.test(file)) return false;
  return state.isCode(file) ? isHelper(file, state) : isTestData(file, state);
}

function isDoubtful(file: string, state: ProjectState): boolean {
  return !state.declaresTests(file) && !(isKnownTest(file, state) && judges(file, state));
}

/** As `src/spec/parser.js` or `django/test/client.py`. */
function isMisnamedSource(file: string, state: ProjectState): boolean {
  if (state.declaresTests(file) || JVM_TEST_FOLDER.test(file)) return false;

  const { product, tests } = usersOf(file, state);
  const testFolder = state.testFolderOf(file);
  const isInSource = SOURCE_FOLDER.test(`${testFolder ?? path.posix.dirname(file)}/`);
  const testsItFromOutside = ({ file: test, isInlineTest }: Referrer) =>
    !isInlineTest &&
    !test.startsWith(`${testFolder}/`) &&
    topicOf(test) === topicOf(file) &&
    !state.productOf(test, file).some((code) => topicOf(code) === topicOf(file));
  return (
    product || (isInSource && state.isCode(file) && state.hintOf(file) !== 'certain' && tests.some(testsItFromOutside))
  );
}

function isHelper(file: string, state: ProjectState): boolean {
  const hint = state.hintOf(file);
  if (hint === null && SOURCE_FOLDER.test(file)) return false;

  const { product, tests } = usersOf(file, state);
  if (product) return false;
  if (hint === null) return isUsedToTestOtherCode(file, tests, state);
  if (hint === 'certain') return true;
  // Nothing imports a test that its runner finds by a pattern of the user's own.
  if (tests.length === 0) return !SOURCE_FOLDER.test(file) && isNamedLikeCheck(file) && judgesOtherCode(file, state);
  return !isSubject(file, tests, state) && (hint === 'likely' || liesApart(file, tests, state));
}

function isTestData(file: string, state: ProjectState): boolean {
  const hint = state.hintOf(file);
  const isProse = PROSE_FILE.test(file) || DOCS_FOLDER.test(file);
  if (isProse ? hintOf(file, '') === null : hint === null && isNamedLikeProductData(file)) return false;

  const { product, tests } = usersOf(file, state);
  if (product) return false;
  if (state.reach.uses.get(file) === 'input' || (hint === 'certain' && !isProse)) return true;
  if (hint !== null) return tests.length > 0 || state.isInCheckedFolder(file);

  // Among the source, only the tests of Go and Rust usually have their data beside them.
  const readers = SOURCE_FOLDER.test(file)
    ? tests.filter((test) => !test.isByFolder && LINKS_PRODUCT.test(test.file))
    : tests;
  return readers.some((test) => !testsOnlyData(test.file, state));
}

/** Data is itself under test if the test runs no code on it. What a helper reads, it reads for other tests. */
function testsOnlyData(test: string, state: ProjectState): boolean {
  const isHelperOfTests = RUNNER_FILE.test(test) || state.index.referrersOf(test).some(({ isByFolder }) => !isByFolder);
  const runsCode = state.loadsProduct(test) || state.index.targetsOf(test).some((target) => state.isCode(target));
  return !runsCode && !(isHelperOfTests && !state.declaresTests(test) && !state.reach.uses.has(test));
}
