import matter from 'gray-matter';
import { codeLines } from './markdown.ts';
import { type Diagnostics, quoted } from './problems.ts';
import { resolveKey, type SourceEntry } from './read-mapping.ts';
import { FRONTMATTER_KEYS } from './schema.ts';
import { readYaml } from './yaml.ts';

interface SplitContract {
  entries: SourceEntry[];
  body: string;
  /** The line of the file on which the body starts. */
  bodyLine: number;
}

const FENCE = '---';
/** gray-matter's time grows with the square of a run of blank lines. */
const MOST_LINES = 20_000;

/** Null when the frontmatter cannot be read at all. The reason is then in `diagnostics`. */
export function splitContract(text: string, diagnostics: Diagnostics): SplitContract | null {
  const lines = text.split('\n');
  const opening = lines.findIndex((line) => line.trim() !== '');
  const firstLine = lines[opening]?.trim();
  const refuse = (index: number, message: string, fix: string) => {
    diagnostics.problem(index + 1, message, fix);
    return null;
  };

  if (firstLine === undefined) return refuse(0, 'The contract is empty.', 'Start one with `agentctl new "<title>"`.');
  if (/^(---\s*[a-z]|\+\+\+$)/i.test(firstLine)) {
    const message = `${quoted(firstLine)} opens frontmatter that is not plain YAML. Frontmatter is never evaluated.`;
    return refuse(opening, message, 'Open it with a bare "---", and write YAML.');
  }

  if (firstLine !== FENCE) {
    const stray = findStrayFrontmatter(text, lines, opening);
    if (stray === -1) return { entries: [], body: text, bodyLine: 1 };

    const fix = 'Make "---" the first line of the file, then the keys, then "---". The title goes below them.';
    return refuse(stray, 'This looks like frontmatter, but the file does not start with "---".', fix);
  }

  const closing = lines.findIndex((line, index) => index > opening && line.startsWith(FENCE));
  if (lines[closing]?.trim() !== FENCE)
    return refuse(Math.max(opening, closing), 'The frontmatter is not closed.', 'End it with a line of just "---".');
  if (closing - opening - 1 > MOST_LINES)
    return refuse(opening, `The frontmatter has over ${MOST_LINES} lines.`, 'Use folders or globs for long lists.');

  // gray-matter runs the code under a fence such as `---js`, so it is only ever shown bare ones.
  const fenced = [FENCE, ...lines.slice(opening + 1, closing), FENCE, ...lines.slice(closing + 1)].join('\n');
  let entries: SourceEntry[] | null = [];
  const yaml = (source: string) => {
    entries = readYaml(source, opening + 1, diagnostics);
    return {};
  };

  const { content } = matter(fenced, { engines: { yaml, javascript: () => ({}) } });
  return entries && { entries, body: content, bodyLine: closing + 2 };
}

/** The index of a contract's key that would otherwise pass for Markdown: after a title, or with no opening fence. */
function findStrayFrontmatter(text: string, lines: string[], opening: number): number {
  const code = codeLines(text);
  const isWrapped = code.has(opening);
  let mayBeKey = true;

  return lines.findIndex((line, index) => {
    if (line.trim() === '' || (isWrapped ? index === opening : code.has(index))) return false;

    const key = /^\s*([\w-]+):/.exec(line)?.[1];
    // "Scope: the parser" is how a sentence starts. `scope:` and `Task_Type:` are not.
    if (mayBeKey && key !== undefined && !/^[A-Z][a-z]+$/.test(key) && resolveKey(key, FRONTMATTER_KEYS)) return true;

    const continuesKeys = key !== undefined || /^(\s|- |# )/.test(line);
    mayBeKey = /^\s*(-{3,}|[—–]+-*)\w*\s*$/.test(line) || (mayBeKey && continuesKeys);
    return false;
  });
}
