import type { SourceFile } from './source-file.ts';
import { inBrackets, readUntil } from './statements.ts';
import { syntaxOf, type Token } from './tokens.ts';

export interface FunctionDefinition {
  name: string;
  /** The index of its name, and of the first token of its body. */
  start: number;
  body: number;
  takesArguments: boolean;
  /** Its body is an expression, or ends in one, with no `return`. */
  returnsImplicitly: boolean;
}

const KEYWORD =
  /^(?:if|for|while|switch|catch|when|match|return|function|func|async|foreach|using|synchronized|defined|elif|in|not|and|or)$/;
const NO_ARGUMENT = /^(?:self|cls|mut|void|&)$/;

/** The named functions and methods of a file, in order. */
export function functionsIn({ tokens, language }: SourceFile): FunctionDefinition[] {
  return tokens.flatMap((token, start) => {
    if (token.type !== 'word' || KEYWORD.test(token.text)) return [];
    const isDeclared = /^(?:def|fn|fun|func|function)$/.test(syntaxOf(tokens[start - 1]));
    const isAssigned = syntaxOf(tokens[start + 1]) === '=';
    let open = start + (isAssigned ? 2 : 1);
    while (isAssigned && /^(?:async|function)$/.test(syntaxOf(tokens[open]))) open++;
    if ((isDeclared || isAssigned) && syntaxOf(tokens[open]) === '<')
      open += tokens.slice(open, open + 20).findIndex((each) => syntaxOf(each) === '(');
    const hasBrackets = syntaxOf(tokens[open]) === '(';
    const afterParameters = open + (tokens[open]?.span ?? 0) + 1;
    if (!hasBrackets && !(isAssigned && syntaxOf(tokens[afterParameters]) === '=>')) return [];

    if (!isDeclared && /^(?:python|ruby|rust)$/.test(language)) return [];
    if (/^(?:\.|new|if|switch|range)$/.test(syntaxOf(tokens[start - 1])) && !isAssigned) return [];
    const opener = language === 'python' ? /^:$/ : isDeclared ? /^(?:\{|=|;)$/ : /^(?:\{|=>|[;.,=?+]|&&|\|\|)$/;
    const end = afterParameters + (language === 'ruby' ? -1 : readUntil(tokens, afterParameters, opener).length);
    const openedBy = syntaxOf(tokens[end]);
    if (!isDeclared && openedBy !== '{' && openedBy !== '=>') return [];

    const isArrowBlock = openedBy === '=>' && syntaxOf(tokens[end + 1]) === '{';
    const parameters: Token[] = hasBrackets ? inBrackets(tokens, open) : [token];
    return {
      name: token.text,
      start,
      body: end + (isArrowBlock ? 2 : 1),
      takesArguments: parameters.some(({ text }) => !NO_ARGUMENT.test(text)),
      returnsImplicitly: (openedBy.startsWith('=') && !isArrowBlock) || language === 'rust' || language === 'ruby',
    };
  });
}

export const classesIn = ({ tokens }: SourceFile): string[] =>
  tokens.filter((_, index) => syntaxOf(tokens[index - 1]) === 'class').map(({ text }) => text);
