/* What a file's name says about its role. */

/** Each entry is a regular expression for the last parts of a path. */
const endsWithOneOf = (names: string[]) => new RegExp(`(?:^|/)(?:${names.join('|')})$`);

/** Read by a test runner, or by the program that starts one, without anything naming them. */
export const RUNNER_FILE = endsWithOneOf([
  // JavaScript
  '(?:jest|vitest|ava|playwright|karma|cypress|wdio|web-test-runner)(?:[.-][\\w-]+)?[.-](?:conf|config|setup|workspace|projects|preset)(?:\\.[\\w-]+){1,2}',
  '\\.(?:mocharc|taprc|nycrc|c8rc|borp)(?:\\.\\w+)?|mocha\\.opts|jasmine\\.(?:json|m?js)|setupTests\\.[jt]sx?',
  '\\.npmrc|\\.yarnrc(?:\\.yml)?|\\.pnpmfile\\.[cm]js|bunfig\\.toml|node\\.config\\.json|__mocks__/.+',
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
