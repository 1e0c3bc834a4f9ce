/* Who uses a file: the product, tests, or both. */
import path from 'node:path';
import { isEntryPoint } from './declared-files.ts';
import { foldersOf, RUNNER_FILE, SOURCE_FOLDER, stemOf, TOOLING } from './file-names.ts';
import { topicOf } from './hints.ts';
import { isKnownTest } from './known-tests.ts';
import type { ProjectState } from './project-state.ts';
import type { Referrer } from './reference-index.ts';

const MOST_HELPERS = 200;

/** Walks from a file to those that refer to it, and on through helpers, until it meets tests or the product. */
export function usersOf(start: string, state: ProjectState): { product: boolean; tests: Referrer[] } {
  const tests: Referrer[] = [];
  const reached = new Set([start]);
  const ignoresTooling = state.isNamedAsTest(start) || ['certain', 'likely'].includes(state.hintOf(start) ?? '');
  let product = false;

  for (const file of reached) {
    const isClearlyForTests = state.isNamedAsTest(file) || state.hintOf(file) === 'certain';
    const referrers = state.index.referrersOf(file).filter((user) => !user.isByFolder || !state.isCode(file));
    const isTest = (user: Referrer) => user.isInlineTest || isKnownTest(user.file, state);
    const ownTests = referrers.filter((user) => isTest(user) || state.isNamedAsTest(user.file));
    tests.push(...ownTests);

    const isTestedHelper = file !== start && !isClearlyForTests && isSubject(file, ownTests, state);
    if (isTestedHelper || isEntryPoint(file, state.tree)) product = true;

    const ignoresFolders = isClearlyForTests || ownTests.some((test) => !test.isByFolder);
    for (const { file: user, isByFolder } of referrers.filter((referrer) => !isTest(referrer))) {
      if (isByFolder && ignoresFolders) continue;
      if (state.isNamedAsTest(file) && !spellsOut(user, file, state)) continue;

      if (!state.mayBeHelper(user) && !isUnmarkedHelper(user, state))
        product ||= !(ignoresTooling && TOOLING.test(user));
      else if (reached.size < MOST_HELPERS) reached.add(user);
    }
  }
  return { product, tests };
}

/** Nothing in the file says what it is for, but the tests that load it are plainly about code in another folder. */
export function isUsedToTestOtherCode(file: string, tests: Referrer[], state: ProjectState): boolean {
  const isAboutOtherCode = ({ file: test }: Referrer) =>
    state.productOf(test, file).some((code) => topicOf(code) === topicOf(test));
  return (
    path.posix.dirname(file) !== '.' &&
    tests.some(isAboutOtherCode) &&
    tests.every((test) => state.productOf(test.file, file).length > 0) &&
    !isSubject(file, tests, state) &&
    liesApart(file, tests, state)
  );
}

/** What such a helper reads is test data too. */
function isUnmarkedHelper(file: string, state: ProjectState): boolean {
  if (SOURCE_FOLDER.test(file) || !state.isCode(file)) return false;
  const users = state.index.referrersOf(file).filter(({ isByFolder }) => !isByFolder);
  return users.every((user) => isKnownTest(user.file, state)) && isUsedToTestOtherCode(file, users, state);
}

/** A product that opens `config.json` does not mean `test/fixtures/config.json`. It would name the folder too. */
function spellsOut(user: string, file: string, state: ProjectState): boolean {
  const folder = path.posix.dirname(file);
  if (folder === path.posix.dirname(user) || file.endsWith('.rs')) return true;

  const standsForFolder = /\/(?:index\.[jt]s|__init__\.py)$|\.go$/.test(file);
  const testFolder = state.isNamedAsTest(user) ? '' : (state.testFolderOf(file) ?? '');
  const names = [path.posix.basename(testFolder), path.posix.basename(folder), standsForFolder ? '' : stemOf(file)];
  return state.tree
    .text(user)
    .split('\n')
    .some((line) => names.every((name) => line.includes(name)));
}

/** Whether this code is what the tests test: one is named after it, or they load nothing else. */
export function isSubject(file: string, tests: Referrer[], state: ProjectState): boolean {
  const direct = tests
    .map((test) => test.file)
    .filter((test) => !RUNNER_FILE.test(test) && state.index.targetsOf(test).includes(file));

  // `cart.test.js` tests `src/cart.js`, and not the `support/cart.js` that it loads too.
  const testsOtherCode = (test: string) =>
    !SOURCE_FOLDER.test(file) && state.productOf(test, file).some((code) => SOURCE_FOLDER.test(code));
  if (direct.some((test) => topicOf(test) === topicOf(file) && !testsOtherCode(test))) return true;
  return direct.length > 0 && !state.loadsProduct(file) && direct.every((test) => !state.loadsProduct(test, file));
}

/** Whether it lies outside the source, in another folder than the code that it and its tests load. */
export function liesApart(file: string, tests: Referrer[], state: ProjectState): boolean {
  const topFolderOf = (name: string) => foldersOf(name).at(-2);
  const product = [file, ...tests.map((test) => test.file)].flatMap((user) => state.productOf(user, file));
  return !SOURCE_FOLDER.test(file) && !product.some((code) => topFolderOf(code) === topFolderOf(file));
}
