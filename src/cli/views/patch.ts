import { printable } from '../../system/text.ts';
import { style } from './style.ts';

export function patchView(patch: string): string {
  return printable(patch).trimEnd().split('\n').map(colour).join('\n');
}

function colour(line: string): string {
  if (/^(diff --git|--- |\+\+\+ )/.test(line)) return style.bold(line);
  if (line.startsWith('@@')) return style.cyan(line);
  if (line.startsWith('+')) return style.green(line);
  return line.startsWith('-') ? style.red(line) : line;
}
