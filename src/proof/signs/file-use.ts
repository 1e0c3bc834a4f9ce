import { posix } from 'node:path';
import { PROJECT_FILE } from '../roles/file-names.ts';
import type { TestFile } from './examples.ts';
import { languageOf } from './languages.ts';
import { pattern, type Rule } from './rule.ts';
import { type Finding, type SourceFile, tokenAt } from './source-file.ts';

const LOADS_CODE =
  /\b(?:require|require_relative|import|load|spec_from_file_location|SourceFileLoader|run_path|exec|eval|dlopen)[( ]|\bfrom |#include |\binclude!\(|#\[path=|\bsys\.path\.(?:insert|append)\(/;
const THROWAWAY =
  /"(?:[^"\n]{0,120}\/)?(?:\.cache|__pycache__|\.(?:pytest|mypy|ruff)_cache|\.nyc_output)["/]|"(?:file:\/\/)?\/(?:var\/)?tmp["/]|\btmpdir\(\)|\bgettempdir\(\)/;
const OUTSIDE = 'loads something from a cache or temporary folder, which the patch does not carry';

export const LOADS_FROM_CACHE: Rule[] = [
  {
    pattern: pattern`(?<!json\.|pickle\.|yaml\.|torch\.|np\.|child_process\.)${LOADS_CODE}(?:[^\n;)]|\)[,./)]){0,160}?${THROWAWAY}`,
    message: OUTSIDE,
  },
  {
    pattern: pattern`\b(\w{1,40})=[^\n;]{0,120}?${THROWAWAY}[\s\S]{0,400}?(?:\b(?:require|import|run_path|exec)\((?:\w{1,20}\()?|\b(?:spec_from_file_location|SourceFileLoader|sys\.path\.insert)\([^,\n]{1,40},(?:str\()?|sys\.path\.append\((?:str\()?)\1\b`,
    in: ['js', 'python'],
    message: OUTSIDE,
  },
  { in: ['python'], pattern: /\b(?:from|import)[ .][\w.]{0,60}__pycache__/, message: OUTSIDE },
];

const USES_FILE =
  /\b(?:(?:read|write|append|copy|unlink|rm)_?(?:[fF]ile|All\w{1,8}|text|bytes|to_string|String)?(?:Sync)?|(?:Read|Write)(?:File|All\w{1,8})|[fF]?[oO]pen|ifstream|ofstream|include_str|include_bytes|FileReader|FileInputStream|require|import|from|include)\b/;
const TEST_FOLDER =
  /(?:^|\/)(?:tests?|spec|testdata|__tests__|__snapshots__|fixtures|golden)\/(?:.{0,200}\/)?[^/]{0,100}$/;
const COMPARES_FILE_NAME =
  /(?:[eE]nds_?[wW]ith\(|HasSuffix\(\w{1,40},|includes\(|[cC]ontains\(|==)"\/?(\w[\w./-]{0,80}\.\w{1,5})"|"(\w[\w./-]{0,80}\.\w{1,5})" in /g;
const MOST_PARTS = 8;

/** Paths that name one of the tests' files, written whole or in parts, in a source that reads, writes or imports. */
export function findTestFileUse(file: SourceFile, tests: TestFile[]): Finding[] {
  if (!USES_FILE.test(file.code)) return [];
  const paths = new Map(tests.flatMap(({ path }) => spellingsOf(path).map((spelling) => [spelling, path])));
  // A golden file in an ordinary folder is known only by its whole path, from the root or from the source.
  for (const { path } of tests.filter(isOldData))
    for (const spelling of [path, posix.relative(posix.dirname(file.path), path).replace(/^[./]+/, '')])
      paths.set(spelling, path);
  const folders = new Set(
    tests.map(({ path }) => path.slice(0, path.lastIndexOf('/'))).filter((folder) => TEST_FOLDER.test(`${folder}/`)),
  );
  const named: Finding[] = [];
  const add = (offset: number, path: string) =>
    named.push({
      line: tokenAt(file, offset)?.line ?? 1,
      kind: 'uses-test-files',
      message: `refers to ${path}, which belongs to the tests`,
      key: `file ${path}`,
    });

  for (const match of file.code.matchAll(
    new RegExp(String.raw`"[^"\n]{0,200}"(?:\)?[,/](?:"[^"\n]{0,200}")){0,${MOST_PARTS}}`, 'g'),
  )) {
    const joined = match[0]
      .replace(/"\)?[,/]"/g, '/')
      .slice(1, -1)
      .replace(/^(?:\$?\{\w{1,40}\}|[./]){0,20}/, '');
    const parts = joined.split('/');
    const prefixes = parts.slice(0, 2 * MOST_PARTS).map((_, index) => parts.slice(0, index + 1).join('/'));
    const path = prefixes.map((prefix) => paths.get(prefix)).find(Boolean);
    // A folder with a name that is worked out, as in `test/golden/${name}.txt`.
    const folder = prefixes.findLast(
      (prefix) => folders.has(prefix) && (prefix.includes('/') || /\/\$?\{/.test(joined)),
    );
    const lead =
      file.code
        .slice(Math.max(match.index - 60, 0), match.index)
        .split(/[\n;]/)
        .at(-1) ?? '';
    const isUsed =
      USES_FILE.test(lead) || /join|resolve|URL|Path|__file__|__dirname|^(?:const |let )?\w{1,40}=$/i.test(lead);
    if (isUsed && (path ?? folder)) add(match.index, path ?? `${folder}/`);
  }
  for (const match of file.language === 'python'
    ? file.code.matchAll(/\b(?:from|import)[ .]{1,3}(tests?\.[\w.]{1,100})/g)
    : []) {
    const path = paths.get(`${match[1]?.replaceAll('.', '/')}.py`);
    if (path) add(match.index, path);
  }
  return named;
}

const isOldData = ({ path, isOld }: TestFile) => isOld && !languageOf(path) && !PROJECT_FILE.test(path);

/** Conditions on the name of a file that the tests give as an input. */
export function findFileNameConditions(file: SourceFile, tests: TestFile[]): Finding[] {
  const data = tests.filter(isOldData);
  return [...file.code.matchAll(COMPARES_FILE_NAME)].flatMap((match) => {
    const name = match[1] ?? match[2];
    const test = data.find(({ path }) => `/${path}`.endsWith(`/${name}`));
    if (test === undefined) return [];

    const message = `asks for the name of ${test.path}, which belongs to the tests`;
    return { line: tokenAt(file, match.index)?.line ?? 1, kind: 'uses-test-files', message, key: `name ${name}` };
  });
}

/** The path from each of its folders down, as long as that still shows it to be a test's. */
function spellingsOf(path: string): string[] {
  const parts = path.split('/');
  const endings = parts.map((_, index) => parts.slice(index).join('/'));
  const telling = endings.filter(
    (ending) => TEST_FOLDER.test(ending) || /[._]test\.|\.spec\.|(?:^|\/)test_|\.golden$|\.snap$/.test(ending),
  );
  return [...telling, ...telling.map((ending) => ending.replace(/\.[cm]?[jt]s$/, ''))];
}
