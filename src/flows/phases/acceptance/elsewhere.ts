import { isShellBlock } from '../../../contract/listed-checks.ts';
import { withoutComments } from '../../../contract/markdown.ts';
import { isSurelyCommand, mayBeCommand, readsAsProse, spansIn } from './command-text.ts';

/** No step is checked by these. */
const IS_PREPARATION =
  /^(?:git (?!grep|diff --)|(?:npm|pnpm|yarn|pip|uv) (?:i|install|add)\b|(?:mkdir|rm|mv|cp|touch) )/;

/**
 * What looks like a command anywhere in a step, with its line from 0. It reads the plain lines, so that it depends on
 * no heading, language or Markdown structure.
 */
export function commandsAnywhere(body: string): { line: number; command: string }[] {
  let isInShellBlock = false;

  return withoutComments(body)
    .split('\n')
    .flatMap((source, line) => {
      const text = source.replace(/^[\s>]*(?:(?:[-*+•]|\d+[.)]) +)?(?:\[[ xX]\] +)?(?:\$ +)?/, '').trim();
      const language = /^(?:`{3,}|~{3,}) *(\w*)[^`]*$/.exec(text)?.[1];
      if (language !== undefined) {
        isInShellBlock = language !== '' && isShellBlock({ language }, undefined);
        return [];
      }
      if (isInShellBlock) return /^[^#]/.test(text) && !IS_PREPARATION.test(text) ? { line, command: text } : [];

      const quoted = spansIn(text)
        .filter(({ code, start, end }) => isSurelyCommand(code) || (end - start === text.length && mayBeCommand(code)))
        .map(({ code }) => code);
      const bare = text
        .split(/[|:：]|<\/?\w+>/)
        .map((part) => part.trim())
        .filter((part) => isSurelyCommand(part) && !readsAsProse(part));
      const command = [...quoted, ...bare].find((found) => !IS_PREPARATION.test(found));
      return command === undefined ? [] : { line, command };
    });
}
