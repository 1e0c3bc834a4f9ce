import MarkdownIt from 'markdown-it';
import { printable } from '../system/text.ts';

type SectionName = 'inScope' | 'outOfScope' | 'verification' | 'contextBoundaries';

/** A piece of a section, as written. `line` counts from 0 at the start of the body, unless `outlineOf` is told otherwise. */
export type Block = { text: string; line: number } & (
  | { kind: 'item' | 'paragraph' }
  | { kind: 'code'; language: string; isFenced: boolean }
);

export interface Outline {
  firstHeading: string | null;
  /** Only the sections that the body has. */
  sections: Map<SectionName, Block[]>;
}

type Heading = { kind: 'heading'; text: string; depth: number };

const SECTION_NAMES: [RegExp, SectionName][] = [
  [/^(files|paths)?inscope(files|paths)?$/, 'inScope'],
  [/^(files|paths)?(outof|notin)scope(files|paths)?$/, 'outOfScope'],
  [/^verification(commands?|steps)?$/, 'verification'],
  [/^contextboundar(y|ies)$/, 'contextBoundaries'],
];

// Only the block structure is wanted: as inline Markdown, the stars of a glob would be emphasis.
const markdown = new MarkdownIt({ html: false }).disable(['inline', 'linkify', 'replacements', 'smartquotes']);

export function outlineOf(body: string, firstLine = 0): Outline {
  const outline: Outline = { firstHeading: null, sections: new Map() };
  let open: { name: SectionName; depth: number } | undefined;

  for (const block of visibleBlocks(body)) {
    const name = block.kind === 'code' ? undefined : sectionNamed(block.text);

    if (block.kind === 'heading') {
      // A title may happen to be a section's name. It does not make the whole contract that section.
      const isTitle = outline.firstHeading === null && block.depth === 1;
      outline.firstHeading ??= block.text || null;
      if (name !== undefined) open = { name, depth: isTitle ? Number.POSITIVE_INFINITY : block.depth };
      else if (open !== undefined && block.depth <= open.depth) open = undefined;
    } else if (open?.name === 'inScope' && name === 'outOfScope') {
      // What follows a bold "Out of scope" must never be taken as allowed.
      open = { name, depth: open.depth };
    } else if (open !== undefined) {
      outline.sections.get(open.name)?.push({ ...block, line: firstLine + block.line });
    }

    if (open !== undefined && !outline.sections.has(open.name)) outline.sections.set(open.name, []);
  }
  return outline;
}

/** The headings and blocks that a reader of the rendered text would see. */
export function visibleBlocks(body: string): Iterable<Block | Heading> {
  return blocksOf(withoutComments(withoutPasteMarks(body)));
}

/** The indexes of the lines inside code fences, the fences included. */
export function codeLines(text: string): Set<number> {
  const lines = new Set<number>();
  for (const { type, map } of markdown.parse(text, {})) {
    if (type === 'fence' && map !== null) for (let line = map[0]; line < map[1]; line++) lines.add(line);
  }
  return lines;
}

function sectionNamed(heading: string): SectionName | undefined {
  if (heading.length > 100) return undefined;

  const letters = heading.toLowerCase().replace(/\([^()]*\)|[^a-z]/g, '');
  return SECTION_NAMES.find(([pattern]) => pattern.test(letters))?.[1];
}

/** A block quote gives no blocks, since it is not the author's instruction. The first cell of a table's row counts as a list item. */
function* blocksOf(text: string): Generator<Block | Heading> {
  const tokens = markdown.parse(text, {});
  let quoteDepth = 0;
  let line = 0;

  for (const [index, token] of tokens.entries()) {
    line = token.map?.[0] ?? line;
    if (token.tag === 'blockquote') quoteDepth += token.nesting;
    if (quoteDepth > 0) continue;

    const [grandparent, parent] = [tokens[index - 2]?.type, tokens[index - 1]];
    if (token.type === 'fence' || token.type === 'code_block') {
      const language = /\w*/.exec(token.info.trim())?.[0] ?? '';
      yield { kind: 'code', text: token.content, line, language, isFenced: token.type === 'fence' };
    } else if (parent?.type === 'heading_open') {
      yield { kind: 'heading', text: token.content.trim(), depth: Number(parent.tag.slice(1)) };
    } else if (parent?.type === 'paragraph_open' && grandparent !== 'list_item_open') {
      yield { kind: 'paragraph', text: token.content, line };
    } else if (parent?.type === 'paragraph_open' || (parent?.type === 'td_open' && grandparent === 'tr_open')) {
      yield { kind: 'item', text: token.content.replace(/^\[[ xX]\]\s+/, ''), line };
    }
  }
}

/** Text copied from a terminal or a web page brings colour codes and other kinds of space along, some of no width. */
function withoutPasteMarks(text: string): string {
  return printable(text)
    .replace(/^([ #*+-]*)[\u200B\u2060\uFEFF]+|[\u200B\u2060\uFEFF](?=$|[\s,])/gm, '$1')
    .replace(/\u00A0|(?<=[#*+-])\u3000/g, ' ');
}

/** Removes HTML comments, and keeps the line numbers. */
export function withoutComments(text: string): string {
  if (!text.includes('<!--')) return text;

  const code = codeLines(text);
  let inComment = false;

  const visiblePart = (line: string, index: number) => {
    if (!inComment && code.has(index)) return line;

    const pieces = line.split(/(`[^`]*`|<!--|-->)/).filter((piece) => {
      const wasInComment = inComment;
      inComment = inComment ? !piece.includes('-->') : piece === '<!--';
      return !wasInComment && !inComment;
    });
    return pieces.join('');
  };

  // A comment that is never closed is only text, and must not hide the sections after it.
  const end = text.lastIndexOf('-->') + 1;
  const closed = end === 0 ? 0 : end + 2;
  return text.slice(0, closed).split('\n').map(visiblePart).join('\n') + text.slice(closed);
}
