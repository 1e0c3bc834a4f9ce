import { flawOfCommand } from '../../contract/command-flaws.ts';
import { isShellBlock, lineOfCommand, withoutPrompts } from '../../contract/listed-checks.ts';
import { type Block, codeLines, visibleBlocks } from '../../contract/markdown.ts';
import type { Flaw } from '../../contract/problems.ts';
import { splitScript } from '../../shell/lines.ts';
import { unique } from '../../system/collections.ts';

const ACCEPTANCE_HEADING = /^(acceptancecriteria|ac|acacceptancecriteria|verify|verification(commands?|steps)?)$/;
const WINDOWS_LANGUAGE = /^(powershell|pwsh|ps1?|cmd|bat)$/i;
const POSIX_LANGUAGE = /^(sh|bash|zsh)$/i;

/** Each shell block under a step's acceptance headings, as one script. `report` is called with each flaw and its line, from 0. */
export function acceptanceScripts(body: string, report: (line: number, flaw: Flaw) => void = () => {}): string[] {
  const blocks = acceptanceBlocks(body);
  const shell = blocks.flatMap((block, index) =>
    block.kind === 'code' && block.isFenced && isShellBlock(block, blocks[index - 1]) ? block : [],
  );

  // A step that spells its commands out for both kinds of shell means one or the other.
  const [native, other] =
    process.platform === 'win32' ? [WINDOWS_LANGUAGE, POSIX_LANGUAGE] : [POSIX_LANGUAGE, WINDOWS_LANGUAGE];
  const hasNative = shell.some(({ language }) => native.test(language));

  const scripts = shell
    .filter(({ language }) => !(hasNative && other.test(language)))
    .flatMap((block) => {
      // A space after a final backslash would stop it from continuing the line.
      const script = withoutPrompts(block.text.replace(/(?<= \\)[ \t]+$/gm, '')).trim();
      if (splitScript(script).every(({ command }) => command === '')) return [];

      const flaw = flawOfCommand(script);
      if (flaw !== null) report(lineOfCommand(block, script), flaw);
      return script;
    });
  return unique(scripts);
}

function acceptanceBlocks(body: string): Block[] {
  const blocks: Block[] = [];
  let openDepth: number | undefined;
  let isFirstHeading = true;

  for (const block of visibleBlocks(withFencesAtMargin(body))) {
    if (block.kind !== 'heading') {
      if (openDepth !== undefined) blocks.push(block);
      continue;
    }

    if (openDepth !== undefined && block.depth <= openDepth) openDepth = undefined;
    // A step may be titled "Verification". That does not make all its examples commands.
    const isTitle = isFirstHeading && block.depth === 1;
    if (isAcceptanceHeading(block.text)) openDepth ??= isTitle ? Number.POSITIVE_INFINITY : block.depth;
    isFirstHeading = false;
  }
  return blocks;
}

function isAcceptanceHeading(heading: string): boolean {
  const unnumbered = heading.toLowerCase().replace(/^\W*([ivx]+|[a-z])[.)]\s/, '');
  const [name = ''] = unnumbered.split(/(?<=[a-z])\W*?(?::|\s[-–—]\s)/);
  const letters = name.replace(/\([^()]*\)|[^a-z]/g, '');
  return ACCEPTANCE_HEADING.test(letters) || /\((acceptance criteria|ac)\)/.test(unnumbered);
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
