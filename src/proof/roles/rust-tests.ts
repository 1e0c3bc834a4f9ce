/* Finds the tests inside a Rust file: items under `#[cfg(test)]` or `#[test]`, `mod tests`, and examples in doc comments. */
import path from 'node:path';
import { foldersOf, stemOf } from './file-names.ts';
import type { FileTree } from './file-tree.ts';
import type { InlineTest, InlineTests } from './inline-tests.ts';
import { rustModules } from './references.ts';

const TEST_ATTRIBUTE =
  /#\[\s*(?:cfg\(\s*(?:all\((?:[^()]{0,200},)?\s*)?(?:doc)?test\s*[,)]|(?:\w+::)?(?:test|rstest|test_case|quickcheck)\b)/;
const TEST_MODULE = /^(?:pub(?:\(\w+\))? )?mod tests?$/;
const ITEM =
  /^(?:pub(?:\([\w :]+\))? )?(?:(?:async|unsafe|const|extern|default) )*(?:fn|mod|impl|struct|enum|trait|type|use|static|const|let|macro_rules)\b/;
const NAME = /\b(?:fn|mod|struct|enum|trait|type|static|const|macro_rules!) (?!fn\b)\w+/;
const RUST_FENCE = /^(?:rust|should_panic|no_run|compile_fail|edition\d+|[, ])*$/;

/** The text with its comments and literals blanked, so that every bracket in it is code. */
function withoutLiterals(text: string): string {
  const opening = /\/\/.*|\/\*|\b[bc]?r(#{0,20})"|"|'(?:\\.[^'\n]{0,8}|[^'\\\n])'/gu;
  let [result, position] = ['', 0];

  for (let match = opening.exec(text); match !== null; match = opening.exec(text)) {
    const [token, hashes] = match;
    let end = opening.lastIndex;
    if (hashes !== undefined)
      end = text.includes(`"${hashes}`, end) ? text.indexOf(`"${hashes}`, end) + 1 + hashes.length : text.length;
    else if (token === '"') {
      while (end < text.length && text[end] !== '"') end += text[end] === '\\' ? 2 : 1;
      end++;
    } else if (token === '/*') {
      for (let depth = 1; depth > 0 && end < text.length; end++) {
        const step = text.startsWith('/*', end) ? 1 : text.startsWith('*/', end) ? -1 : 0;
        depth += step;
        end += Math.abs(step);
      }
    }
    result += text.slice(position, match.index) + text.slice(match.index, end).replace(/[^\n]/g, ' ');
    position = opening.lastIndex = end;
  }
  return result + text.slice(position);
}

/** Where the bracket at each position closes. */
function closingBrackets(code: string): Map<number, number> {
  const closing = new Map<number, number>();
  const open: number[] = [];
  for (const { 0: bracket, index } of code.matchAll(/[()[\]{}]/g)) {
    if ('([{'.includes(bracket)) open.push(index);
    else closing.set(open.pop() ?? -1, index);
  }
  return closing;
}

export function findRustTests(text: string): InlineTests {
  const code = withoutLiterals(text);
  const closing = closingBrackets(code);
  const found: InlineTests = { tests: [], places: new Map() };
  const skipBlanks = (from: number, to: number) => {
    let at = from;
    while (at < to && /\s/.test(code.charAt(at))) at++;
    return at;
  };

  /** Reads the items, fields or statements between two positions. */
  const readScope = (from: number, to: number, scope: string, depth: number) => {
    for (let position = from; position < to; ) {
      const start = skipBlanks(position, to);
      let head = start;
      while (code.startsWith('#[', head)) head = skipBlanks((closing.get(head + 1) ?? to) + 1, to);

      const isItem = ITEM.test(code.slice(head, head + 80));
      let stop = head;
      while (stop < to && !(isItem ? ';{' : ';{,').includes(code.charAt(stop))) {
        if (code.startsWith('#![', head) && stop > head + 2) break;
        stop = (closing.get(stop) ?? stop) + 1;
      }
      const hasBody = code[stop] === '{';
      const close = hasBody ? (closing.get(stop) ?? to) : stop;
      const next = skipBlanks(close + 1, to);
      const end = Math.min(to, hasBody && /[;,]/.test(code.charAt(next)) ? next + 1 : close + 1);

      const header = code
        .slice(head, Math.min(stop, head + 200))
        .replace(/\s+/g, ' ')
        .trim();
      const key = `${scope}/${NAME.exec(header)?.[0] ?? header}`;
      const docs = docTestsIn(text, position, start, key, found.places);

      if (TEST_ATTRIBUTE.test(code.slice(start, head)) || TEST_MODULE.test(header)) {
        const docsAt = text.slice(position, start).search(/\/\/\/(?!\/)/);
        found.tests.push(...docs.filter((doc) => doc.place === 'file docs'), {
          start: docsAt === -1 ? start : position + docsAt,
          end,
          key,
          place: scope,
        });
      } else {
        found.tests.push(...docs);
        if (hasBody && depth < 20) {
          if (!found.places.has(key)) found.places.set(key, /\b(?:mod|impl|trait)\b/.test(header) ? close : stop + 1);
          readScope(stop + 1, close, key, depth + 1);
        }
      }
      position = Math.max(end, position + 1);
    }
  };

  found.places.set('', text.length).set('file docs', 0);
  readScope(0, code.length, '', 0);
  return found;
}

/** The examples in the comments between `from` and `to`, which stand before the item `owner`. */
function docTestsIn(text: string, from: number, to: number, owner: string, places: Map<string, number>): InlineTest[] {
  if (!places.has(`${owner} docs`)) places.set(`${owner} docs`, to);
  const tests: InlineTest[] = [];
  let open: { start: number; isRust: boolean } | null = null;

  for (const fence of text.slice(from, to).matchAll(/\/\/([/!])[ \t]*```(.*)\r?\n?/g)) {
    const [line, mark, language = ''] = fence;
    if (open === null) {
      open = { start: from + fence.index, isRust: RUST_FENCE.test(language.trim()) };
      continue;
    }
    const place = mark === '!' ? 'file docs' : `${owner} docs`;
    if (open.isRust) tests.push({ start: open.start, end: from + fence.index + line.length, key: place, place });
    open = null;
  }
  return tests;
}

export function separateRustTests(text: string): { code: string; tests: string } {
  const parts = { code: '', tests: '' };
  let position = 0;
  for (const { start, end } of text.includes('test') ? findRustTests(text).tests : []) {
    parts.code += text.slice(position, start);
    parts.tests += `${text.slice(start, end)}\n`;
    position = end;
  }
  return { ...parts, code: parts.code + text.slice(position) };
}

/** Whether the file, or a module above it, is compiled only for tests, as by `#[cfg(test)] mod helpers;`. */
export function isRustTestModule(file: string, tree: FileTree): boolean {
  const parents = foldersOf(file).flatMap((folder) => [
    `${folder}.rs`,
    ...['mod', 'lib', 'main'].map((name) => path.posix.join(folder, `${name}.rs`)),
  ]);
  const holdsFile = (module: string) =>
    module === file ||
    file.startsWith(`${stemOf(module) === 'mod' ? path.posix.dirname(module) : module.slice(0, -3)}/`);

  return parents.some((parent) => {
    const { code, tests } = separateRustTests(tree.text(parent));
    return rustModules(tests, parent, tree).some(holdsFile) && !rustModules(code, parent, tree).some(holdsFile);
  });
}
