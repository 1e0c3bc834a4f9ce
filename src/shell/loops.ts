import type { Script, Statement } from './syntax.ts';

const OPENING_WORD = /^(if|then|elif|else|while|until|do|!|\{)$/;

export function withoutOpeningWords(words: string[]): string[] {
  const first = words.findIndex((word) => !OPENING_WORD.test(word));
  return first === -1 ? [] : words.slice(first);
}

/** The variable and the words of `for name in words`. */
export function loopHeadOf({ words }: Statement): { name: string; values: string[] } | null {
  const [keyword, name = '', preposition, ...values] = withoutOpeningWords(words);
  return keyword === 'for' && preposition === 'in' ? { name, values } : null;
}

/** What follows the head of a loop, up to its `done`. */
export function loopBodyAfter(script: Script, head: number): Script {
  let open = 0;
  for (let index = head + 1; index < script.length; index++) {
    const item = script[index];
    const first = item === undefined || Array.isArray(item) ? '' : item.words[0];
    if (first === 'do') open++;
    if (first === 'done' && --open <= 0) return script.slice(head + 1, index);
  }
  return script.slice(head + 1);
}
