/* Reduces a script's syntax tree to the statements that could run. Every branch and every function body counts. */
import type * as Bash from './parser.ts';
import { mapPieces, walk } from './parser.ts';

export interface Statement {
  /** Without their quotes. `$NAME` reads as `\0NAME\0`, and the output of a program as `\0(program\0`. */
  words: string[];
  redirections: { target: string; isWrite: boolean }[];
  /** A here-document or a here-string. */
  input: string | null;
  pipedFrom: Statement | null;
}

/** `for variable in values; do body; done` */
export interface Loop {
  variable: string;
  values: string[];
  body: Script;
}

/** An inner list is a subshell. A substitution is one too, and comes before the statement that holds it. */
export type Script = (Statement | Loop | Script)[];

/** Stands in a word for what only running the script would tell. */
export const UNKNOWN_VALUE = '\0?\0';

const DEEPEST_NESTING = 100;

export function refuseDeepNesting(depth: number): void {
  if (depth > DEEPEST_NESTING) throw new Error('the command is nested too deeply to be read');
}

/** Accepts any text. A carriage return counts as a blank, as it does to the shells of Windows. */
export function statementsIn(text: string, depth = 0): Script {
  const plain = text
    .replaceAll('\0', '')
    .replace(/(?<!\\)\r\n/g, '\n')
    .replaceAll('\r', ' ');
  return mapPieces(plain, ({ tree, source }) => statementsBelow(tree, source, depth)).flat();
}

/** `source` is the text that the positions in `root` refer to. */
function statementsBelow(root: Bash.SyntaxNode, source: string, depth: number): Script {
  refuseDeepNesting(depth);

  const script: Script = [];
  const statements = new Map<Bash.SyntaxNode | undefined, Statement>();
  const leftOfPipe = new Map<Bash.SyntaxNode, Bash.SyntaxNode | undefined>();
  const timed = new Set<Bash.SyntaxNode | undefined>();
  let pipedFrom: Statement | null = null;
  let endOfArithmetic = 0;

  /** Adds what a node itself runs, and says whether its children are still to be visited. */
  const visit = (node: Bash.SyntaxNode): boolean => {
    if (leftOfPipe.has(node)) pipedFrom = statements.get(leftOfPipe.get(node)) ?? null;

    switch (node.type) {
      case 'Command': {
        const words = wordsOf(node);
        // To bash `time` is a keyword with no options but `-p`. Other shells start the program, as in `time -v rm x`.
        if (timed.has(node) && words[0]?.startsWith('-')) words.unshift('time');
        if (dropsParenthesis(node, source)) script.push(statementOf(words.splice(0, 1), []));

        const statement = { ...statementOf(words, node.redirects), pipedFrom };
        pipedFrom = null;
        walk(node, visit);
        statements.set(node, statement);
        script.push(statement);
        return false;
      }
      case 'Redirected':
        script.push(statementOf([], node.redirects));
        return true;
      case 'Pipeline':
        if (node.prefixes.some(({ type }) => type === 'Time')) timed.add(node.commands[0]);
        for (const [index, command] of node.commands.entries()) leftOfPipe.set(command, node.commands[index - 1]);
        return true;
      case 'For': {
        const words = node.wordlist ?? [];
        for (const word of words) walk(word, visit);
        const body = statementsBelow(node.body, source, depth + 1);
        script.push({ variable: node.name.value, values: words.map(textOf), body });
        return false;
      }
      case 'Subshell':
        script.push(statementsBelow(node, source, depth + 1));
        return false;
      case 'Script': {
        const own = node.source ?? source;
        if (node.errors === undefined) script.push(statementsBelow(node, own, depth + 1));
        else script.push(statementsIn(own.slice(node.pos, node.end), depth + 1));
        return false;
      }
      case 'ArrayValue':
        // An array may be a command, which `"${name[@]}"` runs later.
        script.push([statementOf(node.elements.map(textOf), [])]);
        return true;
      case 'ParameterExpansion':
        // unbash does not look into a form that bash lacks, such as zsh's `${(f)"$(…)"}`.
        if (node.operation?.type !== 'Unknown' && node.text.endsWith('}')) return true;
        script.push(statementsIn(node.text.replaceAll('${', ' '), depth + 1));
        return false;
      case 'ExtendedGlob':
        // In PowerShell, `@(git clean -f)` runs git.
        if (!node.pattern.includes(' ')) return true;
        script.push(statementsIn(node.pattern, depth + 1));
        return false;
      case 'ArithmeticWord':
        endOfArithmetic = node.end;
        return true;
      case 'SingleQuoted':
        // In arithmetic, single quotes do not stop a substitution.
        if (node.end <= endOfArithmetic) script.push(statementsIn(`: "${node.value}"`, depth + 1));
        return false;
      default:
        return true;
    }
  };

  walk(root, visit);
  return script;
}

function statementOf(words: string[], redirects: readonly Bash.Redirection[]): Statement {
  const statement: Statement = { words, redirections: [], input: null, pipedFrom: null };

  for (const redirect of redirects) {
    if (redirect.type === 'HereDoc') {
      const { body, delimiter } = redirect;
      const plain = delimiter?.quoted ? body.text : body.text.replace(/\\(?:\n|([$`\\]))/g, '$1');
      statement.input = body.parts?.map(textOf).join('') ?? plain;
      continue;
    }
    const target = redirect.target === undefined ? '' : textOf(redirect.target);
    if (redirect.type === 'HereString') statement.input = target;
    else if (!redirect.operator.endsWith('&') || !/^(\d+|-)$/.test(target)) {
      statement.redirections.push({ target, isWrite: redirect.operator.includes('>') });
    }
  }
  return statement;
}

function wordsOf({ prefix, name, args }: Bash.Command): string[] {
  return [...prefix.filter((item) => item.type === 'Assignment'), ...(name ? [name] : []), ...args].map(textOf);
}

/** In PowerShell and fish, `echo (git clean -f)` runs git. unbash reads it as `echo git clean -f`. */
function dropsParenthesis({ name, args: [first] }: Bash.Command, source: string): boolean {
  return name !== undefined && first !== undefined && source.slice(name.end, first.pos).trim() === '(';
}

/** A word or a part of one, in the form that `Statement.words` describes. */
function textOf(node: Bash.Word | Bash.WordPart | Bash.Assignment): string {
  switch (node.type) {
    case 'Assignment': {
      const { name, value, index, append } = node;
      if (value.type === 'ArrayValue' || index !== undefined) return `${name}=${UNKNOWN_VALUE}`;
      return `${name}=${append ? `\0${name}\0` : ''}${textOf(value)}`;
    }
    case 'Word':
      return node.parts?.map(textOf).join('') ?? node.value;
    case 'DoubleQuoted':
    case 'LocaleString':
      return node.parts.map(textOf).join('');
    case 'BraceExpansion':
    case 'ExtendedGlob':
    case 'Glob': {
      if (!node.parts) return node.text.replace(/\\(.)/gs, '$1');
      // The parts are what stands between the brackets.
      const opening = node.text.slice(0, node.type === 'ExtendedGlob' ? 2 : 1);
      return opening + node.parts.map(textOf).join('') + node.text.at(-1);
    }
    case 'SimpleExpansion':
      return `\0${node.text.slice(1)}\0`;
    case 'ParameterExpansion': {
      const isPlain = /^\$\{\w+(?::?[-?][^{}$`]*)?\}$/.test(node.text);
      return isPlain ? `\0${node.parameter}\0` : UNKNOWN_VALUE;
    }
    case 'CommandExpansion':
    case 'ProcessSubstitution':
      return `\0(${programThatPrints(node.script)}\0`;
    case 'ArithmeticExpansion':
      return '0';
    default:
      return node.value;
  }
}

/** The name under which `commands.ts` may know a substitution's output, or nothing. */
function programThatPrints(script: Bash.ParsedScript | undefined): string {
  const only = script?.commands.length === 1 ? script.commands[0]?.command : undefined;
  if (only?.type !== 'Command' || only.prefix.length > 0) return '';

  const words = [only.name, ...only.args].map((word) => word?.text ?? '');
  if (words.join(' ') === 'git rev-parse --show-toplevel') return 'work tree';
  return words.some((word) => /\$\(|`/.test(word)) ? '' : (/^\w+$/.exec(only.name?.value ?? '')?.[0] ?? '');
}
