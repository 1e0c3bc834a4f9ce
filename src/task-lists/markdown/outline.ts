import { codeLines, withoutComments } from '../../contract/markdown.ts';
import { type Box, readBox } from './box.ts';

/** Lines count from 0 here. */
export interface Line {
  line: number;
  text: string;
}

export interface Section extends Line {
  /** 0 for the part before the first heading. */
  level: number;
  /** The document's title, or the part before it. What it says is not about any task. */
  isTitle: boolean;
  parent: Section | undefined;
  /** The lines that belong to no box. */
  prose: Line[];
}

export interface Item extends Box {
  line: number;
  /** Negative for a box in a heading, which holds everything up to the next heading of its level. */
  indent: number;
  section: Section;
  parent: Item | undefined;
  children: Item[];
  /** The lines below it, without its children's. */
  body: Line[];
  /** Boxes with no paragraph or heading between them have the same number. */
  run: number;
}

export interface Outline {
  /** As written. */
  lines: string[];
  code: Set<number>;
  sections: Section[];
  items: Item[];
}

export const BULLET = /^\s*(?:[-*+•]|\d+[.)])\s+/;
const HEADING = /^ {0,3}(#{1,6})\s+(.*)$/s;
/** A line that starts something new, and so does not continue a wrapped title. */
const NEW_BLOCK = /^\s*(?:$|[-*+•]\s|\d+[.)]\s|\*\*|[_>|<#]|---|```|~~~|[\p{L} ]{1,25}[:：](?!\/))/u;

/**
 * Goes line by line, since people and agents indent in ways that Markdown would read as code or as another list.
 * With `flatDetails`, plain bullets belong to the box before them even if they are not indented.
 */
export function readOutline(text: string, flatDetails = false): Outline {
  const lines = text.split('\n');
  // Some agents save their whole answer, with the fence around it.
  const unwrapped = text.replace(/^(\s*)`{3,}(?:markdown|md)[ \t]*(?=\n)/, '$1');
  const visible = withoutComments(unwrapped);
  const code = codeLines(visible);

  let section: Section = { line: -1, text: '', level: 0, isTitle: true, parent: undefined, prose: [] };
  const outline: Outline = { lines, code, sections: [section], items: [] };
  let last: Item | undefined;
  let titleEnd = -2;
  let run = 0;

  for (const [line, text] of visible.split('\n').entries()) {
    const heading = code.has(line) ? null : HEADING.exec(text);
    const level = heading?.[1]?.length ?? 0;
    const box = code.has(line) || !readBox(lines[line] ?? '') ? undefined : readBox(text);
    const indent = heading ? level - 7 : indentOf(text);

    if (box) {
      const parent = parentOf(box, indent, last);
      last = { ...box, line, indent, section, parent, children: [], body: [], run };
      parent?.children.push(last);
      outline.items.push(last);
      if (!heading) titleEnd = line;
    } else if (last && titleEnd === line - 1 && !NEW_BLOCK.test(text) && indent > last.indent) {
      last.title = `${last.title} ${text.trim()}`.trim();
      titleEnd = line;
    } else if (last && (text.trim() === '' || code.has(line) || (flatDetails && BULLET.test(text)))) {
      (ancestry(last).find((item) => item.indent < indent && text.trim() !== '' && !code.has(line)) ?? last).body.push({
        line,
        text,
      });
    } else {
      const isLazy = titleEnd === line - 1 && !heading && !BULLET.test(text) && !/^\s*(---|\*\*)/.test(text);
      const owner = isLazy ? last : ancestry(last).find((item) => item.indent < indent);
      if (owner) owner.body.push({ line, text });
      else if (heading) {
        const parent = ancestry(section).find((outer) => outer.level < level);
        const isTitle = level === 1 && outline.sections.length === 1;
        section = { line, text: heading[2]?.trim() ?? '', level, isTitle, parent, prose: [] };
        outline.sections.push(section);
      } else section.prose.push({ line, text });

      if (!owner && text.trim() !== '' && !BULLET.test(text)) run++;
      last = owner;
    }
  }
  return outline;
}

/** By id first, because many lists do not indent `2.1` below `2.`, or indent it wrongly. */
function parentOf(box: Box, indent: number, last: Item | undefined): Item | undefined {
  const open = ancestry(last);
  const byId = open.find((item) => item.id !== null && box.id?.startsWith(`${item.id}.`));
  return byId ?? open.find((item) => item.indent < indent && !isNextNumber(item, box, indent));
}

/** A stray space or a slip of indentation does not make `3.` a part of `2.`, or `2.2` a part of `2.1`. */
function isNextNumber(item: Item, box: Box, indent: number): boolean {
  if (item.indent >= 0 && indent - item.indent === 1) return true;
  const stem = (id: string | null) => id?.replace(/\d+$/, '');
  return /^[\d.]+$/.test(item.id ?? '') && stem(item.id) === stem(box.id) && box.id !== '1';
}

/** The node, its parent, and so on. */
export function ancestry<Node extends { parent: Node | undefined }>(node: Node | undefined): Node[] {
  const nodes: Node[] = [];
  for (let next = node; next !== undefined; next = next.parent) nodes.push(next);
  return nodes;
}

export function descendants(item: Item): Item[] {
  return item.children.flatMap((child) => [child, ...descendants(child)]);
}

export function indentOf(text: string): number {
  return (/^\s*/.exec(text)?.[0] ?? '').replaceAll('\t', '    ').replaceAll('\u3000', '  ').length;
}
