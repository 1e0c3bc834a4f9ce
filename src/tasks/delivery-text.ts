import { displayName, oneLine } from '../system/text.ts';

/* Markdown for a delivery report, in which untrusted text stays text. */

const MOST_ROWS = 100;

export function bullets<Item>(items: Item[], describe: (item: Item) => string, omitted = 0): string {
  const lines = items.slice(0, MOST_ROWS).map((item) => `- ${describe(item)}`);
  const rest = items.length - lines.length + omitted;
  return [...lines, ...(rest > 0 ? [`- And ${rest} more.`] : [])].join('\n');
}

export function table(heading: string[], rows: string[][]): string {
  const line = (cells: string[]) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  const rest = rows.length > MOST_ROWS ? [`\nAnd ${rows.length - MOST_ROWS} more.`] : [];
  return [line(heading), line(heading.map(() => '---')), ...rows.slice(0, MOST_ROWS).map(line), ...rest].join('\n');
}

export function plain(text: string): string {
  return withoutReferences(oneLine(text, 2000).replace(/[\\`*[\]<>&]|^[#+-]/g, '\\$&'));
}

/** With an invisible space in it, `@name` notifies nobody, and `fixes #12` closes nothing. */
export function withoutReferences(text: string): string {
  return text.replace(/@(?=\w)|(?:#|\bGH-|\/issues\/|\/pull\/)(?=\d)/gi, '$&\u200B');
}

export function code(text: string): string {
  return `\`${displayName(text, 300).replaceAll('`', "'")}\``;
}
