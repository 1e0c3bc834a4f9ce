export interface Arguments {
  /** `-rf` as `-r` and `-f`, and `--source=HEAD` as `--source`. */
  options: Map<string, string>;
  operands: string[];
  has(...names: string[]): boolean;
}

interface Grammar {
  /** The options that take a value, between spaces. */
  valued?: string;
  /** Everything from the first operand on is an operand, as for a program that starts another. */
  stopsAtOperand?: boolean;
}

export function readArguments(words: readonly string[], { valued = '', stopsAtOperand }: Grammar = {}): Arguments {
  const takesValue = new Set(valued.split(' '));
  const options = new Map<string, string>();
  const operands: string[] = [];
  let index = 0;

  for (; index < words.length; index++) {
    const word = words[index] ?? '';
    const isOption = word.startsWith('-') && word !== '-';

    if (word === '--') index++;
    if (word === '--' || (!isOption && stopsAtOperand)) break;

    if (!isOption) operands.push(word);
    else if (word.startsWith('--')) {
      const [name = '', ...value] = word.split('=');
      options.set(name, value.length === 0 && takesValue.has(name) ? (words[++index] ?? '') : value.join('='));
    } else {
      for (let position = 1; position < word.length; position++) {
        const name = `-${word[position]}`;
        options.set(name, takesValue.has(name) ? word.slice(position + 1) || (words[++index] ?? '') : '');
        if (takesValue.has(name)) break;
      }
    }
  }
  const has = (...names: string[]) => names.some((name) => options.has(name));
  return { options, operands: operands.concat(words.slice(index)), has };
}

/** `/usr/bin/rm`, `mvnw.cmd` and `@openai/codex@latest` are `rm`, `mvnw` and `codex`. */
export function programName(word: string): string {
  const name = word.slice(Math.max(word.lastIndexOf('/'), word.lastIndexOf('\\')) + 1);
  return (name.split('@')[0] ?? '').toLowerCase().replace(/\.(exe|cmd|bat)$/, '');
}
