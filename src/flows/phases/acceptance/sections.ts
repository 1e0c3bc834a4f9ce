import { type Block, codeLines, visibleBlocks } from '../../../contract/markdown.ts';
import { ACCEPTANCE_NAME, PROCEDURE_NAME } from './words.ts';

/** `later` follows another label, which may have begun a new part of the step, or only a part of the checks. */
type SectionKind = 'acceptance' | 'procedure' | 'later';

export type SectionBlock = Block & {
  section: SectionKind;
  /** The subheading or the line with a final colon that it stands under. */
  introduction: string;
};

/** A line such as `**Verify**` or `Verify:` heads a section that lasts until any heading. */
const LABEL_DEPTH = 7;
const LABEL = /^(?:(\*\*|__)([^*\n]{1,60}?)\1[:：]?|([^:：`*\n]{1,60})[:：])[ \t]*/;

/** The blocks of the sections that say how a step is checked. */
export function acceptanceBlocks(body: string): SectionBlock[] {
  const blocks: SectionBlock[] = [];
  const lines = body.split('\n');
  let open: { section: SectionKind; depth: number } | undefined;
  let introduction = '';
  let isFirstHeading = true;

  for (const block of visibleBlocks(withFencesAtMargin(body))) {
    if (block.kind === 'heading') {
      if (open !== undefined && block.depth <= open.depth) open = undefined;
      // A step may be titled "Verification". That does not make all its examples commands.
      const depth = isFirstHeading && block.depth === 1 ? LABEL_DEPTH : block.depth;
      const section = sectionNamed(block.text);
      if (section !== undefined) open ??= { section, depth };
      [introduction, isFirstHeading] = [block.text, false];
      continue;
    }

    const [label = '', , bold, plain] = (block.kind !== 'code' && LABEL.exec(block.text)) || [];
    const section = sectionNamed(bold ?? plain ?? '');
    const rest = block.text.slice(label.length);
    const standsAlone = label !== '' && /^(?:$|\n)/.test(rest);
    const isLabel =
      bold === undefined ? standsAlone && !/^(?:run|then)\b/i.test(label) : standsAlone || block.kind === 'paragraph';
    if (open?.depth === LABEL_DEPTH && isLabel) open = { section: section ?? 'later', depth: LABEL_DEPTH };

    // As an item with its command behind it, a label says nothing about the items that follow.
    if (section !== undefined && (standsAlone || block.kind === 'paragraph')) open ??= { section, depth: LABEL_DEPTH };
    const within = open?.section === 'later' ? (section ?? 'later') : (open?.section ?? section);
    if (within !== undefined) blocks.push({ ...withWholeRow(block, lines), section: within, introduction });

    if (block.kind === 'code') continue;
    if (standsAlone || /[:：]\**$/.test(block.text)) introduction = block.text;
    else if (block.kind === 'paragraph') introduction = '';
  }
  return blocks;
}

function sectionNamed(heading: string): SectionKind | undefined {
  if (heading.length > 200) return undefined;

  const unnumbered = heading
    .normalize('NFKC')
    .toLowerCase()
    .replace(/^\W*([ivx]+|[a-z])[.)]\s/, '');
  if (/\((?:acceptance criteria|ac)\)/.test(unnumbered)) return 'acceptance';

  const [name = ''] = unnumbered.replace(/\([^()]*\)/g, '').split(/(?<=\p{L})\P{L}*?(?::|\s[-–—]\s)/u);
  // A heading may give two names, or a name in two languages.
  const parts = name.split(/[/&]| and | 및 /).map((part) => part.replace(/\P{L}/gu, ''));
  const names = [...parts, name.replace(/[^a-z]/g, '').replace(/^(?:validate|checks)$/, '')];

  if (names.some((letters) => ACCEPTANCE_NAME.test(letters))) return 'acceptance';
  return names.some((letters) => PROCEDURE_NAME.test(letters)) ? 'procedure' : undefined;
}

/** A table's row comes as its first cell. It is read like the item "first cell: `command` other cells". */
function withWholeRow(block: Block, lines: string[]): Block {
  const line = lines[block.line]?.trim() ?? '';
  const cells = line
    .replace(/^\|/, '')
    .split(/(?<!\\)\|/)
    .map((cell) => cell.trim().replaceAll('\\|', '|'));
  if (block.kind !== 'item' || cells.length < 2 || cells[0] !== block.text) return block;

  const first = Math.max(
    0,
    cells.findIndex((cell) => cell.startsWith('`')),
  );
  const label = first > 0 ? `${cells.slice(0, first).join(' ')}: ` : '';
  return { ...block, text: label + cells.slice(first).filter(Boolean).join(' — ') };
}

/** Outside a list, Markdown takes a fence behind four spaces or a tab for plain text. Its author meant a fence. */
function withFencesAtMargin(body: string): string {
  const code = codeLines(body);
  let open: { indent: string; fence: string } | undefined;

  const lines = body.split('\n').map((line, index) => {
    if (open === undefined) {
      const [, indent, fence] = (code.has(index) ? null : /^([ \t]+)(`{3,}|~{3,}(?!~))[^`]*$/.exec(line)) ?? [];
      if (indent === undefined || fence === undefined) return line;

      open = { indent, fence };
      return line.trimStart();
    }

    if (!line.trimStart().startsWith(open.fence))
      return line.startsWith(open.indent) ? line.slice(open.indent.length) : line;
    open = undefined;
    return line.trimStart();
  });
  return lines.join('\n');
}
