/* Tells a command from other text by its first word. */

const USUAL_PROGRAMS = new Set(
  `npm npx pnpm yarn bun deno node tsc jest vitest mocha eslint biome python python3 py pytest tox uv poetry ruff mypy
   go cargo mvn mvnw gradle gradlew java make just cmake ctest bazel dotnet ruby bundle rake rspec php composer swift
   mix sh bash pwsh powershell git grep test diff cd echo exit true false docker curl`.split(/\s+/),
);

/** Many of these also start a sentence, so they count only where a command is expected. */
const OTHER_PROGRAMS = new Set(
  `cat ls cmp sed awk find rg jq cp mv rm mkdir touch printf sleep export set source ! [ [[ pip flake8 black pylint
   pyright prettier shellcheck rubocop phpunit golangci-lint gofmt terraform`.split(/\s+/),
);

/** For text that may be prose. */
export function startsWithProgram(text: string): boolean {
  if (/^(make sure|go (to|through|over)|test (that|the|it|with|coverage|manually)|just (check|run))\b/.test(text)) {
    return false;
  }

  const word = firstWord(text);
  return USUAL_PROGRAMS.has(word) || /^(\.{1,2}[\\/]|[A-Z_]+=)/.test(word) || /^[a-z][\w./-]* +--?[a-z]/.test(text);
}

/** For a word of a command: a well-known program, an installed one, or a shell script. */
export function isProgram(word: string): boolean {
  return (
    USUAL_PROGRAMS.has(word) ||
    OTHER_PROGRAMS.has(word) ||
    /^[\w./-]*\/\.?bin\/[\w-]+$/.test(word) ||
    /^[\w./\\-]+\.(sh|bat|cmd|ps1|exe)$/.test(word)
  );
}

export function firstWord(text: string): string {
  return text.trim().split(/\s/, 1)[0] ?? '';
}
