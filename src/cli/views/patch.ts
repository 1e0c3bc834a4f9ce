import { hasEscapes } from '../../system/escapes.ts';
import { print, warn } from '../output.ts';
import { style } from './style.ts';

/** Takes the text that `escapePatch` gave. */
export function printPatch(escaped: string): void {
  print(escaped.replace(/\n$/, '').split('\n').map(colourPatchLine).join('\n'));
  if (!hasEscapes(escaped)) return;

  const message = 'This diff shows hidden characters as escapes, so it is for reading and not for `git apply`.';
  warn([{ code: 'HIDDEN_CHARACTERS', message }]);
}

export function colourPatchLine(line: string): string {
  if (/^(diff --git|--- |\+\+\+ )/.test(line)) return style.bold(line);
  if (line.startsWith('@@')) return style.cyan(line);
  if (line.startsWith('+')) return style.green(line);
  return line.startsWith('-') ? style.red(line) : line;
}
