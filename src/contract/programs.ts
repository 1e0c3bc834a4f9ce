/* Tells a command from other text by its first words. */

const USUAL_PROGRAMS = new Set(
  `npm npx pnpm yarn bun deno node tsc jest vitest mocha eslint biome python python3 py pytest tox uv poetry ruff mypy
   go cargo mvn mvnw gradle gradlew java make just cmake ctest bazel dotnet ruby bundle rake rspec php composer swift
   mix sh bash pwsh powershell git grep test diff cd echo exit true false docker curl`.split(/\s+/),
);

/** Many of these also start a sentence, so they count only where a command is expected. */
const OTHER_PROGRAMS = new Set(
  `cat ls cmp sed awk find rg jq cp mv rm mkdir touch printf sleep export set source ! [ [[ pip flake8 black pylint
   pyright prettier shellcheck rubocop phpunit golangci-lint gofmt terraform playwright cypress ava xo tap tsx
   vite webpack turbo nx stylelint markdownlint c8 nyc coverage`.split(/\s+/),
);

/** Keywords, brackets and assignments, as in `then CI=1 npm test`. */
const BEFORE_PROGRAM = /^(?:(?:if|then|else|elif|do|while|until|for \w+ in|[!{]|\w+=\S*)(?: +|$)|\( *)+/;
/** Without a condition after it, `test` is a folder or a subcommand. */
const TEST_CONDITION = /^test +(?:-[a-zA-Z] |[!"'$]|\S+ +(?:!?==?|-(?:eq|ne|[lg][te]|[no]t)) )/;

export const USUAL_FOLDER = /^(?:\.\/)?(?:src|lib|app|cmd|pkg|internal|packages|tests?|spec|e2e|docs|dist|build|out)$/;
const PROJECT_SCRIPT = /^(?:\.\/|(?:\.\/)?(?:scripts?|bin|tools|ci)\/)[\w-]+$/;

/** For text that may be prose. */
export function startsWithProgram(text: string): boolean {
  if (/^(make sure|go (to|through|over)|test (that|the|it|with|coverage|manually)|just (check|run))\b/.test(text))
    return false;

  const word = firstWord(text);
  return USUAL_PROGRAMS.has(word) || /^(\.{1,2}[\\/]|[A-Z_]+=)/.test(word) || /^[a-z][\w./-]* +--?[a-z]/.test(text);
}

/** For a word of a command: a well-known program, an installed one, or a script. */
export function isProgram(word: string): boolean {
  if (USUAL_PROGRAMS.has(word) || OTHER_PROGRAMS.has(word) || /^python[\d.]+$/.test(word)) return true;
  const isScript = /^\.\/(scripts?\/[\w-]+|gradlew|mvnw)$|^[\w./\\-]+\.(sh|bat|cmd|ps1|exe)$/.test(word);
  return isScript || /^[\w./-]*\/\.?bin\/[\w-]+$/.test(word);
}

/** For a part of a command, which is either more arguments or another command. */
export function looksLikeCommand(text: string): boolean {
  const command = text.replace(/^(?:(?:\w+=\S*|env|cross-env|timeout \d+\w?) +)+/, '');
  const word = firstWord(command);
  return word === 'test' ? TEST_CONDITION.test(command) : isProgram(word) || /^\S+ -m pytest\b/.test(command);
}

/** Such as `./check` or `scripts/check`. To `go`, those are packages. */
export function startsWithProjectScript(line: string, command: string): boolean {
  const word = firstWord(line);
  return PROJECT_SCRIPT.test(word) && !USUAL_FOLDER.test(word) && !command.startsWith('go ');
}

/** The commands of a line's `syntax`, each from its program on. After a final operator, as in `a &&`, the last is empty. */
export function commandsOfLine(syntax: string): string[] {
  return syntax.split(/&&|\|\||[;|]|(?<![<>])&(?!>)/).map((part) => part.trim().replace(BEFORE_PROGRAM, ''));
}

export function firstWord(text: string): string {
  return text.trim().split(/\s/, 1)[0] ?? '';
}
