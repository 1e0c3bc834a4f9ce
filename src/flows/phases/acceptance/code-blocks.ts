import { isShellBlock, withoutPrompts } from '../../../contract/listed-checks.ts';
import type { Block } from '../../../contract/markdown.ts';
import { commandLines } from '../../../shell/lines.ts';
import { isSurelyCommand, mayBeCommand, readsAsProse } from './command-text.ts';

export type CodeBlock = Extract<Block, { kind: 'code' }>;

const WINDOWS_LANGUAGE = /^(powershell|pwsh|ps1?|cmd|bat)$/i;
const POSIX_LANGUAGE = /^(sh|bash|zsh)$/i;
const PLAIN_TEXT = /^(te?xt|plain(text)?)$/i;
const DATA_LANGUAGE =
  /^(|te?xt|plain(text)?|json[c5]?|ya?ml|toml|xml|html|csv|md|markdown|diff|log|output|ini|mermaid)$/i;

/** A step that spells its commands out for both kinds of shell means one or the other. */
export function isForOtherShell({ language }: CodeBlock, blocks: Block[]): boolean {
  const [native, other] =
    process.platform === 'win32' ? [WINDOWS_LANGUAGE, POSIX_LANGUAGE] : [POSIX_LANGUAGE, WINDOWS_LANGUAGE];
  return other.test(language) && blocks.some((block) => block.kind === 'code' && native.test(block.language));
}

export function scriptOf({ text }: CodeBlock): string {
  // A space after a final backslash would stop it from continuing the line.
  return withoutPrompts(text.replace(/(?<= \\)[ \t]+$/gm, '')).trim();
}

/** `unclear` has commands among other text. `mention` is code that no shell runs, and `text` is output or data. */
export function kindOfBlock(block: CodeBlock, before: Block | undefined): 'check' | 'unclear' | 'mention' | 'text' {
  const lines = commandLines(scriptOf(block)).map(({ command }) => command);
  const [first] = lines;
  const isShell = isShellBlock(block, before);
  if (first === undefined) return 'text';
  if (isShell && block.language !== '') return 'check';

  const isCommand = (line: string) => isSurelyCommand(line) && !readsAsProse(line);
  if (isShell) {
    const startsAsScript = isCommand(first) || /^(?:\w+=|(?:for|if|while) |[\w./-]+$)/.test(first);
    if (startsAsScript || (mayBeCommand(first) && !readsAsProse(first)))
      return block.isFenced || lines.every(isCommand) ? 'check' : 'unclear';
    return lines.some(isSurelyCommand) ? 'unclear' : 'mention';
  }

  if (!isShellBlock({ language: '' }, before)) return 'text';
  if (PLAIN_TEXT.test(block.language) && lines.every(isCommand)) return 'check';
  if (isCommand(first)) return 'unclear';
  return DATA_LANGUAGE.test(block.language) && !lines.some(isCommand) ? 'text' : 'mention';
}
