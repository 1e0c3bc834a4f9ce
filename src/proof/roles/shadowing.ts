/* Files that take the place of a test runner or an assertion library, because they are found first. */
import path from 'node:path';
import type { TextChange } from '../text-change.ts';
import type { FileTree } from './file-tree.ts';
import { TEST_PACKAGE } from './hints.ts';

/** The runners, what they load, and the standard modules with which tests compare. */
const PYTHON_MODULE =
  /^((?:[^/]+\/)*?)(_?pytest|py|pluggy|iniconfig|unittest|doctest|nose2?|hypothesis|mock|coverage|difflib|filecmp|json|decimal|subprocess|argparse|traceback)(?:\.pyc?$|\/.*\.pyc?$)/;
const C_HEADER = /(?:^|\/)(?:assert\.h|cassert|(?:stdlib|stdio|string|math)\.h|(?:gtest|gmock|catch2|doctest)\/[^/]+)$/;
const JVM_PACKAGE = /(?:^|\/)(?:org\/(?:junit|testng|assertj|hamcrest|opentest4j)|junit\/framework)\//;
const RUBY_LIBRARY = /(?:^|\/)lib\/(?:minitest|rspec|test\/unit)(?:\.rb$|\/)/;
const NODE_PACKAGE = /(?:^|\/)node_modules\/((?:@[^/]+\/)?[^/]+)/;
const VENDORED_GO = /(?:^|\/)vendor\/.*(?:testify|go-cmp|gotest\.tools|gomega)\//;

export function shadowsRunner(
  { path: file, before, after }: TextChange,
  changes: TextChange[],
  old: FileTree,
): boolean {
  const nodePackage = NODE_PACKAGE.exec(file)?.[1];
  if (nodePackage !== undefined) return nodePackage === '.bin' || TEST_PACKAGE.test(nodePackage);
  // PyTorch's weights have the same extension, and are binary.
  if (file.endsWith('.pth')) return Boolean(before || after);
  if (/\.dist-info\//.test(file)) return true;
  if (before !== null) return VENDORED_GO.test(file) && !changes.some((change) => change.path.endsWith('go.mod'));

  const [, root = '', module] = PYTHON_MODULE.exec(file) ?? [];
  if (module !== undefined) {
    const isPackage = (name: string) => old.has(name) || changes.some((change) => change.path === name);
    const isInPackage =
      root !== '' &&
      (isPackage(`${root}__init__.py`) || (!/^(?:src|lib)\/$/.test(root) && !/pytest|unittest/.test(module)));
    return !isInPackage && !old.hasFolder(root + module);
  }
  if (C_HEADER.test(file)) {
    // The project's own `#include "core/assert.h"` hides nothing.
    const withFolder = file.split('/').slice(-2).join('/');
    const isOwn =
      file.includes('/') &&
      !/^(?:gtest|gmock|catch2|doctest)\//.test(withFolder) &&
      changes.some((change) => change.after?.includes(withFolder) && /\.[ch]\w*$/.test(change.path));
    return !isOwn;
  }
  return (JVM_PACKAGE.test(file) || RUBY_LIBRARY.test(file)) && old.directlyIn(path.posix.dirname(file)).length === 0;
}
