import { isProgram, startsWithProgram } from '../../../contract/programs.ts';

/* Tells a command from a file's name, a piece of code or a sentence. */

const MORE_PROGRAMS =
  /^(?:flutter|dart|xcodebuild|swiftlint|sbt|rails|psql|prisma|supabase|next|uvicorn|kubectl|helm|zig|ninja|meson|pre-commit|docker-compose|bunx|uvx|pipenv|nox|hatch|pdm|task|ctest|Rscript)$/;
const RUNS_ALONE =
  /^(?:pytest|tsc|jest|vitest|mocha|make|tox|nox|ctest|rspec|rake|phpunit|mypy|pyright|flake8|rubocop)$/;
const SCRIPT = /^(?:\.[\\/][\w\\/-]+|[\w.\\/-]+\.(?:sh|bat|cmd|ps1))$/;
const CODE = /^(?:export (?:default|const|function|async|class|type|interface|\{)|[\w.]+ (?:=|:=|=>) |[\w.]+\()/;
const PROSE_WORD =
  /\s(?:the|is|are|it|so|should|must|that|and|then|with|without|passes|pass|succeeds|fails|works|exits|shows|returns|prints)(?:\s|\.?$)/i;

/** Whether it starts with a program that is known to be one, or with a name and a flag. */
export function isSurelyCommand(text: string): boolean {
  const command = text.trim().replace(/^(?:[(!] *|\w+=\S* +|timeout \d+\w? +)+/, '');
  const [word = '', ...rest] = command.split(/\s+/);
  if (CODE.test(command) || /^\w+=/.test(word)) return false;
  if (rest.length === 0) return RUNS_ALONE.test(word) || (SCRIPT.test(word) && word.startsWith('.'));
  return isProgram(word) || MORE_PROGRAMS.test(word) || startsWithProgram(command);
}

/** Such as `mytool check` or `scripts/check.sh`, which only the place where it stands can show to be a command. */
export function mayBeCommand(text: string): boolean {
  return isSurelyCommand(text) || SCRIPT.test(text) || (/^[a-z][\w./-]* +[\w./"'-]/.test(text) && !CODE.test(text));
}

/** For a line that is not marked as code of a shell. What it quotes, and its comment, may be any text. */
export function readsAsProse(line: string): boolean {
  const unquoted = line.replace(/"[^"]*"|'[^']*'|(?:^|\s)#.*/g, '');
  return PROSE_WORD.test(unquoted) || /\s[^\s/]*[^\s -~]|[a-z][.:]$/.test(unquoted);
}

export function isSearch(command: string): boolean {
  return /^(?:git )?(?:[ef]?grep|rg|ag|ack|findstr|Select-String) /.test(command);
}

/** It prints something for a person to judge, and succeeds whatever that is. */
export function onlyShows(command: string): boolean {
  return (
    /^(?:git (?:diff|status|log|show|ls-files)|find)\b/.test(command) &&
    !/--(?:check|exit-code|quiet|error-unmatch)\b/.test(command)
  );
}

export function neverEnds(command: string): boolean {
  return /^(?:(?:npm|pnpm|yarn|bun) (?:run )?(?:dev|serve|preview|watch|test:watch)|(?:npx )?next (?:dev|start)|uvicorn \S+:\S+|\S+ manage\.py runserver|\S*gradlew bootRun|flask run)(?: |$)/.test(
    command,
  );
}

/** It starts a server or a window, or talks to a server that a person has started. */
export function isTriedByHand(script: string): boolean {
  const mayNeverEnd = /^(?:curl|(?:npm|pnpm|yarn|bun) (?:run )?start|docker[ -]compose up)\b| --ui\b/;
  return script.split(/\n|&&/).some((part) => neverEnds(part.trim()) || mayNeverEnd.test(part.trim()));
}

/** It changes files or the repository, or names a version, and says nothing about the work. */
export function checksNothing(command: string): boolean {
  return /^(?:git (?:add|commit|push|pull|reset|checkout|switch|restore|clean|stash)|rm|mv|cp|mkdir|touch|set|\S+ --version)(?: [^&;|]*)?$/.test(
    command,
  );
}

export interface Span {
  code: string;
  start: number;
  end: number;
}

/** The inline code of a text. */
export function spansIn(text: string): Span[] {
  return [...text.matchAll(/(?<!`)(`{1,3})(?!`)(.{1,2000}?)(?<!`)\1(?!`)|<code>(.{1,2000}?)<\/code>/gs)].map(
    (match) => ({
      code: (match[2] ?? match[3] ?? '')
        .replace(/\s*\n\s*/g, ' ')
        .trim()
        .replace(/^\$ +/, ''),
      start: match.index,
      end: match.index + match[0].length,
    }),
  );
}
