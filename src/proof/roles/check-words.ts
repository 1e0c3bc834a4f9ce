/* What the words of a check's commands mean. */
import path from 'node:path';
import type { Script } from '../../shell/statements.ts';
import { hintOf } from './hints.ts';

export const PACKAGE_MANAGERS = /^(?:npm|pnpm|yarn|bun|turbo|lerna|nx|npm-run-all2?|run-[sp]|concurrently)$/;
export const EVERY_PACKAGE = /^(?:-r|-w|-ws|-F|--recursive|--workspaces?|--filter|workspaces?|turbo|lerna|nx)(?:=|$)/;
export const RUNNERS =
  /^(?:py\.?test|unittest|doctest|nose2|jest|vitest|_?mocha|ava|tape?|uvu|jasmine|bats|rspec|phpunit|prove)$/;
export const INTERPRETERS =
  /^(?:node|tsx|ts-node|bun|deno|python[\d.]*|py|ruby|perl|php|lua|java|(?:ba|z|da)?sh|source|\.|pwsh)$/;
export const COMPILERS = /^(?:cc|gcc|g\+\+|c\+\+|clang(?:\+\+)?|javac|rustc)$/;
export const STARTERS = /^(?:c8|nyc|coverage|dotenv|xvfb-run|valgrind|hatch|pdm|pnpm|yarn)$/;
const PRELOAD_OPTIONS =
  '-r -p -c --require --import --loader --experimental-loader --preload --file --config --env-file --test-reporter --reporter --test-global-setup --setupFiles --setupFilesAfterEnv --globalSetup';
const OTHER_VALUED_OPTIONS =
  '-m -k -e -W -o --cov --source --include --exclude --ignore --rootdir --run --prefix --dir --cwd -C';

export const VALUED_OPTIONS = `${PRELOAD_OPTIONS} ${OTHER_VALUED_OPTIONS}`;

/** A file that is given to a check script, or compared with another, may be the very thing that is checked. */
export function inputsAmong(files: string[], mayBeChecked: boolean): string[] {
  return mayBeChecked ? files.filter((file) => hintOf(file, '') !== null) : files;
}

/** An option may be given many times, which `readArguments` does not keep. To an interpreter `-c` is no settings file. */
export function preloadsAmong(program: string, args: string[]): string[] {
  const names = PRELOAD_OPTIONS.split(' ').filter((name) => RUNNERS.test(program) || (name !== '-c' && name !== '-p'));
  const words = args.flatMap((word) => (word.startsWith('--') ? word.split('=') : word));
  return words.filter((_, index) => names.includes(words[index - 1] ?? ''));
}

export function wordsOf(script: Script, found: { words: string[]; looped: string[] } = { words: [], looped: [] }) {
  for (const item of script) {
    if (Array.isArray(item)) wordsOf(item, found);
    else if ('body' in item) {
      found.looped.push(...item.values.flatMap((value) => [value, path.posix.dirname(value)]));
      wordsOf(item.body, found);
    } else found.words.push(...item.words.slice(0, 20));
  }
  return found;
}
