/* Files that are tests, or parts of the runner, by their text or by the way in which the checks use them. */
import path from 'node:path';
import { foldersOf, RUNNER_FILE, SHELL_FILE, SOURCE_FOLDER, TOOLING } from './file-names.ts';
import { asserts, isNamedLikeCheck, isTestHeader, topicOf } from './hints.ts';
import { LINKS_PRODUCT, type ProjectState } from './project-state.ts';
import { referencesIn } from './references.ts';

const SHELL_JUDGES = /\b(?:diff|cmp|pytest|unittest|ctest|jest|vitest|mocha)\b|[ -]test\b|\bgrep -\w{0,9}q/;
const PROGRAM_NAME = /(?:^|\/)(?:main|cli|app|index|server|build|install|__main__)\.\w+$/i;
/** A product may be called this as well as a check. */
const CHECKING_PRODUCT = /validate|lint/i;

export function isKnownTest(file: string, state: ProjectState): boolean {
  const use = state.reach.uses.get(file);
  if (use === 'preloaded' || RUNNER_FILE.test(file) || state.declaresTests(file)) return true;
  if (isProgramOnTestHeader(file, state)) return true;
  if (foldersOf(file).some((folder) => state.loadedBySettingsIn(folder).includes(file))) return true;

  // A Python module that is given to the runner for its doctests is the product.
  if (use === 'test')
    return !(file.endsWith('.py') && state.reach.runsDoctests) && (!looksLikeProduct(file) || judges(file, state));
  return use === 'run' && isCheckScript(file, state) && !hasOwnTest(file, state);
}

/** A C program that includes a header of the project's which reports failed checks. */
function isProgramOnTestHeader(file: string, { tree }: ProjectState): boolean {
  if (!/\.c(?:c|pp|xx)?$/.test(file) || looksLikeProduct(file) || !/\bmain ?\(/.test(tree.text(file))) return false;
  return referencesIn(tree.text(file), file, tree).files.some((header) => isTestHeader(header, tree.text(header)));
}

/** Whether it asserts, compares, or starts a test runner. */
export function judges(file: string, { tree }: ProjectState): boolean {
  return asserts(tree.text(file)) || (SHELL_FILE.test(file) && SHELL_JUDGES.test(tree.text(file)));
}

/** A program that asserts and uses nothing else of the project is a product with assertions in it. */
export function judgesOtherCode(file: string, state: ProjectState): boolean {
  if (!judges(file, state)) return false;
  if (SHELL_FILE.test(file)) return true;

  const isProgram = !LINKS_PRODUCT.test(file) || /\bmain ?\(/.test(state.tree.text(file));
  return isProgram && state.index.targetsOf(file).some((target) => topicOf(target) !== topicOf(file));
}

const looksLikeProduct = (file: string): boolean => SOURCE_FOLDER.test(file) || PROGRAM_NAME.test(file);

function isCheckScript(file: string, state: ProjectState): boolean {
  if (looksLikeProduct(file)) {
    const name = SOURCE_FOLDER.test(file) ? path.posix.basename(file) : file;
    return isNamedLikeCheck(name) && judgesOtherCode(file, state);
  }
  const isClearName = !CHECKING_PRODUCT.test(file) || TOOLING.test(file) || SHELL_FILE.test(file);
  return (isNamedLikeCheck(file) && (isClearName || state.loadsProduct(file))) || judgesOtherCode(file, state);
}

function hasOwnTest(file: string, { index, isNamedAsTest }: ProjectState): boolean {
  const isOwnTest = (user: string) => isNamedAsTest(user) && topicOf(user) === topicOf(file);
  return !isNamedAsTest(file) && index.referrersOf(file).some((user) => isOwnTest(user.file));
}
