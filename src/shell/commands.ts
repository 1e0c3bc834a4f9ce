import os from 'node:os';
import path from 'node:path';
import { hasWildcard } from '../contract/glob.ts';
import { locate } from '../git/locate.ts';
import { isFolder } from '../system/paths.ts';
import { pathOf, UNKNOWN } from './expand-paths.ts';
import { programName } from './options.ts';
import { type Loop, refuseDeepNesting, type Script, type Statement, statementsIn } from './statements.ts';
import { unwrap } from './wrappers.ts';

/** One program that a script would start. */
export interface Command {
  /** Empty for a bare redirection. */
  program: string;
  /** With `UNKNOWN` in the place of a value that only running the script would show. */
  args: string[];
  redirections: Statement['redirections'];
  /** Its standard input, where the script spells that out. */
  input: string | null;
  /** Null when the script has moved to an unknown folder. */
  cwd: string | null;
}

const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;
const MOST_LOOP_VALUES = 20;

/** Every command of a script, in order, without the `sudo`, `xargs` or `bash -c` around it. Nothing is run. */
export function commandsIn(script: string, cwd: string, env: NodeJS.ProcessEnv): Command[] {
  const tracer = new Tracer(env, script.length);
  tracer.follow(statementsIn(script), cwd, 0);
  return tracer.commands;
}

/** Follows a script's variables, pipes and changes of folder, and collects its commands. */
class Tracer {
  readonly commands: Command[] = [];
  readonly #variables: Map<string, string | undefined>;
  readonly #outputs = new Map<Statement, string | null>();
  /** Variables, pipes and `eval` can multiply the text. This keeps the time in proportion to the script's length. */
  #charactersLeft: number;

  constructor(env: NodeJS.ProcessEnv, length: number) {
    const scratch = path.join(os.tmpdir(), 'tmp.XXXXXXXXXX');
    this.#variables = new Map(Object.entries({ TMPDIR: os.tmpdir(), ...env, '(mktemp': scratch }));
    this.#charactersLeft = 16 * length + 100_000;
  }

  /** Returns the folder that the script ends in. */
  follow(script: Script, start: string | null, depth: number): string | null {
    refuseDeepNesting(depth);

    let cwd = start;
    for (const item of script) {
      if (Array.isArray(item)) this.follow(item, cwd, depth + 1);
      else cwd = 'body' in item ? this.#loop(item, cwd, depth) : this.#statement(item, cwd, depth);
    }
    return cwd;
  }

  /** Follows the body once for each value. */
  #loop({ variable, values: words, body }: Loop, start: string | null, depth: number): string | null {
    const values = words.map((word) => this.#expand(word, start)).map((word) => (hasWildcard(word) ? UNKNOWN : word));

    let cwd = start;
    for (const value of values.length > MOST_LOOP_VALUES || values.length === 0 ? [UNKNOWN] : values) {
      this.#spend(body.length + 1);
      this.#variables.set(variable, value);
      cwd = this.follow(body, cwd, depth + 1);
    }
    return cwd;
  }

  /** Returns the folder that the shell is in afterwards. */
  #statement(statement: Statement, cwd: string | null, depth: number): string | null {
    const expand = (word: string) => this.#expand(word, cwd);
    const words = this.#afterAssignments(statement.words.map(expand));
    const redirections = statement.redirections.map((entry) => ({ ...entry, target: expand(entry.target) }));
    const piped = statement.pipedFrom && this.#outputs.get(statement.pipedFrom);
    const input = statement.input === null ? (piped ?? null) : expand(statement.input);

    if (redirections.length > 0) this.commands.push({ program: '', args: [], redirections, input: null, cwd });
    this.#start(words, input, cwd, depth);
    this.#outputs.set(statement, outputOf(words, input));

    if (words[0] === 'popd' || (words[0] === 'cd' && words[1] === '-')) return null;
    return words[0] === 'cd' || words[0] === 'pushd' ? pathOf(words[1] ? (words.at(-1) ?? '') : expand('~'), cwd) : cwd;
  }

  #start(words: string[], input: string | null, cwd: string | null, depth: number): void {
    if (words.length === 0) return;
    refuseDeepNesting(depth);
    this.#spend(words.reduce((length, word) => length + word.length + 1, input?.length ?? 0));

    const [program, args] = [programName(words[0] ?? ''), words.slice(1)];
    const wrapped = unwrap(program, args, input);

    if (wrapped === null) {
      this.commands.push({ program, args, redirections: [], input, cwd });
      if (program === 'find') for (const action of actionsOfFind(args)) this.#start(action, null, cwd, depth + 1);
    } else if ('script' in wrapped) {
      this.follow(statementsIn(wrapped.script, depth + 1), cwd, depth + 1);
    } else {
      const inner = this.#afterAssignments(wrapped.words.map((word) => this.#expand(word, cwd)));
      this.#start(inner, input, wrapped.folder === undefined ? cwd : pathOf(wrapped.folder, cwd), depth + 1);
    }
  }

  /** Remembers the assignments before the program, and returns the words from the program on. */
  #afterAssignments(words: string[]): string[] {
    for (const [index, word] of words.entries()) {
      const [, name, value] = ASSIGNMENT.exec(word) ?? [];
      if (name !== undefined) this.#variables.set(name, value);
      else if (word !== 'export' && word !== 'local') return words.slice(index);
    }
    return [];
  }

  #expand(word: string, cwd: string | null): string {
    return word.replace(/^~(?=\/|$)/, '\0HOME\0').replace(/\0([^\0]*)\0/g, (_, name: string) => {
      const value = this.#valueOf(name, cwd) ?? UNKNOWN;
      this.#spend(value.length);
      return value;
    });
  }

  #valueOf(name: string, cwd: string | null): string | null | undefined {
    if (name === 'PWD' || name === '(pwd') return cwd;
    if (name !== '(work tree') return this.#variables.get(name);

    const location = cwd !== null && isFolder(cwd) ? locate(cwd) : null;
    return location?.git ? location.tree : null;
  }

  #spend(characters: number): void {
    this.#charactersLeft -= characters;
    if (this.#charactersLeft < 0) throw new Error('the command expands to too much text to be read');
  }
}

/** What the simplest producers in a pipe print. */
function outputOf([program, ...args]: string[], input: string | null): string | null {
  if (program === 'echo' || program === 'printf') return args.filter((word) => !/^-[neE]$/.test(word)).join(' ');
  if (program === 'find') return foundBy(args).join(' ');
  return program === 'cat' && args.length === 0 ? input : null;
}

/** What `find` runs. `-delete` counts as `rm -r` unless a name narrows the search. */
function* actionsOfFind(args: string[]): Generator<string[]> {
  const found = foundBy(args);
  const narrows = (word: string, index: number) =>
    word === '-empty' || (/^-(i?name|i?path|regex)$/.test(word) && !/^[.*/]*\*$/.test(args[index + 1] ?? ''));
  if (args.includes('-delete') && !args.some(narrows)) yield ['rm', '-r', ...found];

  let action: string[] | null = null;
  for (const word of [...args, ';']) {
    if (action === null) action = /^-(exec|ok)(dir)?$/.test(word) ? [] : null;
    else if (word !== ';' && word !== '+') action.push(word);
    else {
      yield action.filter((part) => part !== '{}').concat(action.includes('{}') ? found : []);
      action = null;
    }
  }
}

/** Paths that stand for the results: each starting folder, narrowed by the name that is asked for. */
function foundBy(args: string[]): string[] {
  const firstTest = args.findIndex((word) => /^[-(!]/.test(word));
  const starts = firstTest === -1 ? args : args.slice(0, firstTest);
  const position = args.findIndex((word) => word === '-name' || word === '-iname');
  const name = position === -1 ? '' : `/*/${args[position + 1]?.slice(0, 100)}`;
  return (starts.length === 0 ? ['.'] : starts).map((start) => start + name);
}
