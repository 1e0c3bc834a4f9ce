/* What a command would make of the words that follow it. */
import { firstWord, isProgram, looksLikeCommand } from './programs.ts';

/** These run a program in a container or an environment, whose name comes first. */
const RUNS_IN_CONTAINER = /^(?:docker|podman|kubectl|conda|mamba|micromamba) (?:\S+ )*?(?:run|exec)(?: |$)/;
/** These run the next word that is not one of their options or numbers. */
const LAUNCHER = new RegExp(
  '^(?:npx|bunx|uvx|c8|nyc|xvfb-run|env|cross-env|dotenv|time|timeout|nice|xargs|sudo|valgrind' +
    String.raw`|(?:npm|pnpm|yarn) (?:\S+ )*?(?:exec|dlx)|(?:uv|poetry|pipenv|pdm|hatch|bundle|coverage) (?:\S+ )*?(?:run|exec))` +
    String.raw`(?: (?:-\S+|\w+=\S*|\d\S*))*(?: |$)`,
);
/** These still lack their script, subcommand or pattern, which may have a program's name. */
const INCOMPLETE = /^(?:npm|pnpm|yarn|bun|git|grep|sh|bash)(?: run| -\S+)*$|^shellcheck(?: |$)/;
/** Options whose value is often a program's name, as in `--import tsx`. */
const ENDS_IN_NAMING_OPTION =
  / (?:-m|--|--(?:[a-z]+-)?(?:import|require|loader|env|environment|reporter|runner|project|workspace|filter))$/;

const USUAL_FOLDER = /^(?:\.\/)?(?:src|lib|app|cmd|pkg|internal|packages|tests?|spec|e2e|docs|dist|build|out)$/;
const PROJECT_SCRIPT = /^(?:\.\/|(?:\.\/)?(?:scripts?|bin|tools|ci)\/)[\w-]+$/;
/** These may well succeed with words that were not meant for them. */
const ACCEPTS_ANY_WORD =
  /^(?:rm|mkdir|touch|export|source|\.) |^\.\/|^(?:npm|pnpm|yarn) run \S|^(?:node|tsx|python[\d.]*|ruby|php|(?:ba)?sh) .*\.\w+(?: |$)/;
const TAKES_FILES = /(?:^| )(?:eslint|prettier|biome|tsc|jest|vitest|mocha|pytest|ruff|mypy|grep|--test)(?: |$)/;

/** Such as `./check` or `scripts/check`. To `go`, those are packages. */
export function startsWithProjectScript(line: string, command: string): boolean {
  const word = firstWord(line);
  return PROJECT_SCRIPT.test(word) && !USUAL_FOLDER.test(word) && !command.startsWith('go ');
}

/** Whether `line` could start with a program that is not well known, which `command` would take without complaint. */
export function mayHideProgram(line: string, command: string): boolean {
  const word = firstWord(line);
  const isPlainWord = /^[a-z][\w-]*$/.test(word) && !USUAL_FOLDER.test(word);
  return isPlainWord && ACCEPTS_ANY_WORD.test(command) && !/ -[\w-]+$/.test(command);
}

/** Whether `line` starts with one more file for a tool that takes files, as `src/a.js` after `npx eslint`. */
export function isFileFor(line: string, command: string): boolean {
  return TAKES_FILES.test(command) && /^\w[\w./*-]*\.[a-z]\w*$/.test(firstWord(line)) && !looksLikeCommand(line);
}

/** Whether the next word of `command` may be a program's name, as after `npx c8` or `python -m`. */
export function awaitsProgram(command: string): boolean {
  if (command === '' || INCOMPLETE.test(command) || ENDS_IN_NAMING_OPTION.test(command)) return true;
  if (LAUNCHER.test(command)) return awaitsProgram(command.replace(LAUNCHER, ''));
  if (!RUNS_IN_CONTAINER.test(command)) return false;

  const words = command.replace(RUNS_IN_CONTAINER, '').split(' ');
  const start = words.findIndex((word) => word !== 'test' && isProgram(word));
  return start === -1 || awaitsProgram(words.slice(start).join(' '));
}
