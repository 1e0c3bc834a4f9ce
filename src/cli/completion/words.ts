/** A quote that is still open runs to the end of the line. On Windows, a backslash is part of a path. */
const PIECE =
  process.platform === 'win32' ? /(\s+)|'([^']*)'?|"([^"]*)"?|(.)/gs : /(\s+)|'([^']*)'?|"((?:\\.|[^"])*)"?|\\?(.)/gs;

/** The words of a command line that is still being typed, without quotes. The last may be empty. Nothing is expanded. */
export function wordsOf(line: string): string[] {
  const words: string[] = [];
  let word = '';

  for (const [, space, ...text] of line.trimStart().matchAll(PIECE)) {
    if (space !== undefined) words.push(word);
    word = space === undefined ? word + text.join('') : '';
  }
  return [...words, word];
}
