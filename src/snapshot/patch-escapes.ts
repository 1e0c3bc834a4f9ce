import { escapeHidden } from '../system/escapes.ts';
import { firstBytes } from '../system/text.ts';
import { cutNote, NEXT_FILE } from './patch-text.ts';

const BYTE_ORDER_MARK = '\uFEFF';

/**
 * A patch for a person or a reviewing agent, with its hidden characters as escapes. Redact it first: an escape inside a
 * secret would keep it from being found. If the escapes take it past `limit` bytes, it is cut.
 */
export function escapePatch(patch: string, limit = Number.POSITIVE_INFINITY): string {
  const escaped = patch.split(NEXT_FILE).map(escapeFile).join('');
  if (escaped === patch || Buffer.byteLength(escaped) <= limit) return escaped;

  const start = escaped.slice(0, firstBytes(escaped, limit).lastIndexOf('\n') + 1);
  return start + cutNote(Buffer.byteLength(escaped) - Buffer.byteLength(start));
}

/** CRLF line endings and a byte order mark are how a file is saved. They are escaped only where they differ within its diff. */
function escapeFile(patch: string): string {
  const lines = patch.split('\n');
  const hunk = lines.findIndex((line) => line.startsWith('@@ '));
  const isCode = (line: string, index: number) => hunk !== -1 && index > hunk && /^[ +-]/.test(line);
  const hasEnding = (line: string, index: number) => isCode(line, index) && !lines[index + 1]?.startsWith('\\');

  const isCrlf = lines.filter(hasEnding).every((line) => line.endsWith('\r'));
  const firstLines = /^@@ -[01]\b\S* \+[01]\b/.test(lines[hunk] ?? '')
    ? [/^[ -]/, /^[ +]/].map((side) => lines.findIndex((line, index) => isCode(line, index) && side.test(line)))
    : [];
  const hasMark = firstLines.every((index) => index === -1 || lines[index]?.[1] === BYTE_ORDER_MARK);

  return lines
    .map((line, index) => {
      const start = hasMark && firstLines.includes(index) ? 2 : 0;
      const end = isCrlf && hasEnding(line, index) ? -1 : line.length;
      return line.slice(0, start) + escapeHidden(line.slice(start, end)) + line.slice(end);
    })
    .join('\n');
}
