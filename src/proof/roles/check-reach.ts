/* Follows the checks through package scripts, recipes and shell scripts, to see what they run and name. */
import path from 'node:path';
import type { Check } from '../../contract/contract.ts';
import { compileGlob, hasWildcard } from '../../contract/glob.ts';
import { type Command, commandsIn } from '../../shell/commands.ts';
import { nameMatcher, UNKNOWN } from '../../shell/expand-paths.ts';
import { programName, readArguments } from '../../shell/options.ts';
import { statementsIn } from '../../shell/statements.ts';
import { orUndefined } from '../../system/errors.ts';
import {
  COMPILERS,
  EVERY_PACKAGE,
  INTERPRETERS,
  inputsAmong,
  PACKAGE_MANAGERS,
  preloadsAmong,
  RUNNERS,
  STARTERS,
  VALUED_OPTIONS,
  wordsOf,
} from './check-words.ts';
import { CODE_FILE, foldersOf, SHELL_FILE, stemOf } from './file-names.ts';
import type { FileTree } from './file-tree.ts';
import { isNamedLikeCheck } from './hints.ts';
import { ctestCommands, recipesFor } from './recipes.ts';
import { filesNamed, pythonModule } from './references.ts';
import { parseJsonTable, tableAt } from './tables.ts';

/**
 * - `test`: given to a test runner.
 * - `preloaded`: given as a setting, plug-in or module to load first.
 * - `run`: started as a program, or compiled into one. It may be the product.
 * - `input`: given to such a program, or compared with its output.
 */
export type Use = 'test' | 'preloaded' | 'run' | 'input';

const ROOT = path.resolve('/workspace-of-the-checks');
const MOST_SCRIPTS = 300;

export class CheckReach {
  readonly programs = new Set<string>();
  readonly uses = new Map<string, Use>();
  /** Folders that are given to a test runner, or looped over. */
  readonly folders = new Set<string>();
  /** For each package.json, the scripts that would run if it had them. */
  readonly scripts = new Map<string, Set<string>>();
  runsDoctests = false;

  readonly #tree: FileTree;
  readonly #followed = new Set<string>();

  constructor(checks: Check[], tree: FileTree) {
    this.#tree = tree;
    for (const { command, cwd } of checks) this.follow(command, cwd);
  }

  follow(script: string, cwd: string): void {
    const key = `${cwd}\0${script}`;
    if (this.#followed.has(key) || this.#followed.size >= MOST_SCRIPTS) return;
    this.#followed.add(key);
    if (script.includes('doctest')) this.runsDoctests = true;

    // A `Command` has neither the assignments before it, nor its program's folder, nor the values of its loop.
    const { words, looped } = wordsOf(orUndefined(() => statementsIn(script)) ?? []);
    for (const word of looped) this.#note(word, cwd, 'input');
    for (const word of words) {
      const options = /^(?:NODE_OPTIONS|PYTEST_ADDOPTS)=(.*)/s.exec(word)?.[1];
      if (options !== undefined) this.follow(`node ${options}`, cwd);
    }

    const paths = new Map(
      words
        .filter((word) => word.includes('/'))
        .reverse()
        .map((word) => [programName(word), word]),
    );
    for (const command of orUndefined(() => commandsIn(script, path.join(ROOT, cwd), {})) ?? []) {
      const folder = command.cwd === null ? cwd : fromRoot(command.cwd);
      const spelled = paths.get(command.program);
      if (spelled !== undefined) this.#note(spelled.replace(/\0[^\0]*\0/g, UNKNOWN), folder, 'run');
      this.#command(command, folder, spelled !== undefined);
    }
  }

  #command(command: Command, cwd: string, isOwnProgram: boolean): void {
    const { program, args, redirections } = command;
    this.programs.add(program);
    for (const { target, isWrite } of redirections) if (!isWrite) this.#note(target, cwd, 'input');

    const { options, operands, has } = readArguments(args, { valued: VALUED_OPTIONS });
    const start = (index: number) =>
      this.#command({ ...command, program: programName(args[index] ?? ''), args: args.slice(index + 1) }, cwd, false);
    const noteAll = (words: string[], use: Use) => {
      for (const word of words) this.#note(word, cwd, use);
    };

    if (PACKAGE_MANAGERS.test(program) || has('--run')) this.#packageScripts(program, args, cwd);
    if (/^(?:g?make|just)$/.test(program)) {
      const { folder, scripts, prerequisites } = recipesFor(program, args, cwd, this.#tree);
      for (const script of scripts) this.follow(script, folder);
      for (const { file, target } of prerequisites) {
        // Data from which the product is built is source.
        if (CODE_FILE.test(file)) this.#note(file, folder, 'run');
        else if (isNamedLikeCheck(target)) this.#note(file, folder, 'input');
      }
    } else if (program === 'ctest') {
      for (const { script, folder } of ctestCommands(this.#tree)) this.follow(script, folder);
    } else if (STARTERS.test(program)) {
      const index = args.findIndex((word) => RUNNERS.test(word) || INTERPRETERS.test(word));
      if (index !== -1 && args.length < 100) start(index);
    } else if (/^py/.test(program) && INTERPRETERS.test(program) && has('-m') && args.length < 100) {
      noteAll(pythonModule(options.get('-m') ?? '', `${cwd}/check`, this.#tree), 'run');
      if (args.includes('-m')) start(args.indexOf('-m') + 1);
    } else if (RUNNERS.test(program) || INTERPRETERS.test(program)) {
      noteAll(preloadsAmong(program, args), 'preloaded');
      const paths = operands.filter((word) => !/^(?:run|test|discover)$/.test(word) || this.#tree.hasFolder(word));
      if (RUNNERS.test(program) || has('--test') || args[0] === 'test') noteAll(paths, 'test');
      else if (!has('--check', '-c', '-n')) {
        noteAll(paths.slice(0, 1), 'run');
        noteAll(inputsAmong(paths.slice(1), isNamedLikeCheck(paths[0] ?? '')), 'input');
      }
    } else if (COMPILERS.test(program) || (program === 'go' && args[0] === 'run')) {
      noteAll(operands, 'run');
    } else if (program === 'diff' || program === 'cmp' || isOwnProgram) {
      const files = args.filter((word) => !word.startsWith('-'));
      const comparesTwo =
        !isOwnProgram && files.every((file) => this.#tree.has(path.posix.join(cwd, file))) && files.length > 1;
      noteAll(inputsAmong(files, comparesTwo || isNamedLikeCheck(program)), 'input');
    }
  }

  #packageScripts(program: string, args: string[], cwd: string): void {
    const { options, operands } = readArguments(args, { valued: '--prefix --dir --cwd -C' });
    const folder = path.posix.join(
      cwd,
      ['--prefix', '--dir', '--cwd', '-C'].map((name) => options.get(name)).find(Boolean) ?? '',
    );
    const candidates = foldersOf(`${folder}/file`).map((above) => path.posix.join(above, 'package.json'));
    const nearest = candidates.find((file) => this.#tree.has(file)) ?? candidates.slice(0, 1);
    const isEverywhere = [program, ...args].some((word) => EVERY_PACKAGE.test(word));
    const wanted = operands.map((word) => (/^(?:t|tst)$/.test(word) ? 'test' : word.replace(/^npm:/, '')));

    for (const manifest of isEverywhere ? this.#tree.endingIn('package.json').slice(0, 200) : [nearest].flat()) {
      const scripts = tableAt(parseJsonTable(this.#tree.text(manifest)), ['scripts']);
      const names = wanted.flatMap((name) =>
        hasWildcard(name) ? Object.keys(scripts).filter(nameMatcher(name)) : name,
      );
      const withHooks = names.flatMap((name) => [`pre${name}`, name, `post${name}`]);
      this.scripts.set(manifest, new Set([...(this.scripts.get(manifest) ?? []), ...withHooks]));

      for (const script of withHooks.map((name) => scripts[name])) {
        if (typeof script === 'string') this.follow(script, path.posix.dirname(manifest));
      }
    }
  }

  #note(word: string, cwd: string, use: Use): void {
    const name = withoutUnknowns(word.split('::')[0] ?? '');
    const target = path.isAbsolute(name) ? fromRoot(name) : path.posix.join(cwd, name).replace(/\/$/, '');
    if (name === '' || target === '.') return;
    if (this.#tree.hasFolder(target) && (use === 'test' || use === 'input')) this.folders.add(target);

    for (const file of this.#filesFor(name, target, cwd, use)) {
      if (use === 'test' || use === 'preloaded' || (this.uses.get(file) ?? 'input') === 'input')
        this.uses.set(file, use);
      const isShell =
        use === 'run' && (SHELL_FILE.test(file) || (!CODE_FILE.test(file) && /^#!.*sh\b/.test(this.#tree.text(file))));
      if (isShell && !/^(?:mvnw|gradlew|configure)$/.test(stemOf(file))) this.follow(this.#tree.text(file), cwd);
    }
  }

  #filesFor(name: string, target: string, cwd: string, use: Use): string[] {
    if (this.#tree.has(target)) return [target];
    if (hasWildcard(name)) {
      const matches = compileGlob(target, { bracketsAlwaysChoose: true });
      return this.#tree.files.filter((file) => matches(file.split('/')));
    }
    const from = `${cwd}/check`;
    const modules =
      use === 'input'
        ? []
        : [...pythonModule(name, from, this.#tree), ...this.#tree.endingIn(`${name.replaceAll('.', '/')}.java`)];
    return [...filesNamed(name, from, this.#tree), ...modules.filter((file) => !file.endsWith('__init__.py'))];
  }
}

/** `recorded/$name.txt` and `check_${name}.c` mean every such file. Of `$folder/a.txt`, only the end is known. */
function withoutUnknowns(word: string): string {
  const hasKnownStart = /^(?:\.\/)?\w/.test(word) && !path.posix.dirname(word).includes(UNKNOWN);
  return word.replaceAll(UNKNOWN, hasKnownStart ? '*' : '$');
}

const fromRoot = (file: string): string => path.relative(ROOT, file).replaceAll(path.sep, '/') || '.';
