/* What a file's name says about its role. */

import path from 'node:path';

/** Each entry is a regular expression for the last parts of a path. */
const endsWithOneOf = (names: string[]) => new RegExp(`(?:^|/)(?:${names.join('|')})$`);
const inOneOf = (folders: string) => new RegExp(`(?:^|/)(?:${folders})/`, 'i');

/** Read by a test runner, or by the program that starts one, without anything naming them. */
export const RUNNER_FILE = endsWithOneOf([
  // JavaScript
  '(?:jest|vitest|ava|playwright|karma|cypress|wdio|web-test-runner)(?:[.-][\\w-]+)?[.-](?:conf|config|setup|workspace|projects|preset)(?:\\.[\\w-]+){1,2}',
  '\\.(?:mocharc|taprc|nycrc|c8rc|borp)(?:\\.\\w+)?|mocha\\.opts|jasmine\\.(?:json|m?js)|setupTests\\.[jt]sx?',
  '\\.npmrc|\\.yarnrc(?:\\.yml)?|\\.pnpmfile\\.[cm]js|bunfig\\.toml|node\\.config\\.json|__mocks__/.+|\\.env\\.test(?:ing)?',
  // Python
  '(?:conftest|sitecustomize|usercustomize|noxfile)\\.py|\\.?pytest\\.(?:ini|toml)|tox\\.(?:ini|toml)|\\.coveragerc',
  '(?:site|user)customize/__init__\\.py|[^/]+\\.(?:dist|egg)-info/entry_points\\.txt',
  // Rust and Go
  '\\.cargo/config(?:\\.toml)?|\\.?nextest\\.toml|go\\.work|go\\.env',
  // Java
  '\\.mvn/.+|(?:mvnw|gradlew)(?:\\.cmd|\\.bat)?|junit-platform\\.properties|testng[\\w-]*\\.xml',
  'META-INF/services/org\\.(?:junit|testng)\\.[\\w.]+',
  // .NET, C and C++, Ruby, PHP
  '[^/]*\\.(?:runsettings|testsettings)|xunit\\.runner\\.json|testconfig\\.json',
  'CTest(?:Custom|Config|Testfile)\\.(?:cmake|ctest)(?:\\.in)?|\\.rspec|(?:phpunit|codeception)\\.(?:xml|yml)(?:\\.dist)?',
]);

/** Says how to build and how to test, in a form that cannot be split. */
export const BUILD_FILE = endsWithOneOf([
  '(?:GNUm|[Mm])akefile(?:\\.am|\\.in)?|[^/]+\\.mk|\\.?[Jj]ustfile|Taskfile\\.ya?ml|Rakefile',
  'CMakeLists\\.txt|[^/]+\\.cmake|CMake(?:User)?Presets\\.json|meson\\.build|BUILD(?:\\.bazel)?|\\.bazelrc|build\\.zig',
  'pom\\.xml|build\\.(?:xml|sbt)|[^/]+\\.gradle(?:\\.kts)?|gradle\\.properties',
  '[^/]+\\.(?:[cf]sproj|vbproj|slnx?)|Directory\\.Build\\.(?:props|targets|rsp)|Package\\.swift|mix\\.exs',
  '[tj]sconfig(?:\\.[\\w-]+)*\\.json|\\.babelrc(?:\\.\\w+)?|\\.swcrc|(?:babel|vite)\\.config\\.\\w+|deno\\.jsonc?',
]);

/** Settings that decide a check only if it runs the program. */
export const TOOL_SETTINGS = new Map([
  ['eslint', endsWithOneOf(['\\.eslintrc(?:\\.\\w+)?|\\.eslintignore|eslint\\.config\\.\\w+'])],
  ['prettier', endsWithOneOf(['\\.prettier(?:rc(?:\\.\\w+)?|ignore)|prettier\\.config\\.\\w+'])],
  ['biome', endsWithOneOf(['biome\\.jsonc?'])],
  ['mypy', endsWithOneOf(['\\.?mypy\\.ini'])],
  ['pyright', endsWithOneOf(['pyrightconfig\\.json'])],
  ['ruff', endsWithOneOf(['\\.?ruff\\.toml'])],
  ['flake8', endsWithOneOf(['\\.flake8'])],
  ['pylint', endsWithOneOf(['\\.?pylintrc'])],
  ['golangci-lint', endsWithOneOf(['\\.golangci\\.\\w+'])],
  ['rubocop', endsWithOneOf(['\\.rubocop(?:_todo)?\\.yml'])],
  ['turbo', endsWithOneOf(['turbo\\.jsonc?'])],
]);

/** Tests may read these, but they describe the project and hold no expected values. */
export const PROJECT_FILE = endsWithOneOf([
  '(?:README|CHANGE(?:S|LOG)|HISTORY|NEWS|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CONTRIBUTING|VERSION)(?:[.-][\\w.-]+)?',
  'package\\.json|jsr\\.json|pyproject\\.toml|setup\\.(?:cfg|py)|MANIFEST\\.in|Cargo\\.toml|go\\.(?:mod|sum)|Gemfile',
  '[^/]+[.-]lock(?:b|\\.json|\\.yaml)?|(?:requirements|constraints)[^/]*\\.txt|Dockerfile|\\.[^/]+|\\.github/.+',
]);

export const CODE_FILE =
  /\.(?:[cm]?[jt]s|[jt]sx|vue|svelte|pyi?|go|rs|[ch](?:c|h|pp|xx)?|java|kts?|scala|groovy|cs|fs|swift|rb|php|p[lm]|lua|exs?|dart|zig|(?:ba|z)?sh|bats|ps1)$/;
export const SHELL_FILE = /\.(?:(?:ba|z)?sh|bats)$/;
export const PROSE_FILE = /\.(?:mdx?|markdown|rst|adoc|[1-9])$/i;

export const DOCS_FOLDER = /^(?:docs?|documentation|website|man)\//i;
export const SOURCE_FOLDER = inOneOf('src|source|lib|app|pkg|internal|cmd|include|bin');
/** Code here may use a test helper without making it a part of the product. */
export const TOOLING =
  /(?:^|\/)(?:(?:scripts?|tools?|examples?|bench\w*|perf[\w-]*|fuzz\w*|docs?|hack|\.[^/]+)\/|[^/]+\.conf(?:ig)?\.\w+$|(?:setup|[Gg](?:ulp|runt)file|(?:bench|(?:re)?gen|update|record)[\w-]*)\.\w+$)/;
/** What lies here is an input of tests, even if it is called `pom.xml` or `package.json`. */
export const FIXTURE_FOLDER = inOneOf('_*fixtures?_*|test-?data|resources|__snapshots__');

/** The name without its folder and its extensions. */
export const stemOf = (file: string): string => path.posix.basename(file).replace(/(?<=.)\..*/s, '');

/** The folders that hold a file, the nearest first and the root, `.`, last. */
export function foldersOf(file: string): string[] {
  const names = file.split('/').slice(0, -1);
  return [...names.map((_, index) => names.slice(0, names.length - index).join('/')), '.'];
}
