import { commandLines } from '../shell/lines.ts';
import { flawOfCommand } from './command-flaws.ts';
import { flawOfFoldedCommand } from './folded-lines.ts';
import type { Block } from './markdown.ts';
import { type Diagnostics, quoted } from './problems.ts';
import { startsWithProgram } from './programs.ts';

const SHELL_LANGUAGES = /^(|sh|bash|zsh|shell|shellsession|console|terminal|powershell|pwsh|ps1?|cmd|bat)$/i;
const PROMPT = /^\s*(?:\$|PS(?: [^>]*)?>) +/;

/** A line that later lines depend on, such as `cd` or an assignment, or that is part of a compound command. */
const CARRIES_STATE =
  /(?:^|[;&|])\s*(?:(?:cd|pushd|popd|export|unset|set|source|\.|alias|trap|umask|ulimit|shopt|eval|exec|declare|readonly|read|nvm|conda|if|for|foreach|while|until|case|function|try|Set-Location|Push-Location)(?:[\s(]|$)|\w+\s*\(\)|\$[\w:]+\s*=|(?:\w+\+?=[^\s;&|]*\s+)*\w+\+?=[^\s;&|]*\s*(?:$|[;&|])|\w+\+?=\S*[($])|<<|[{(&]$|\$[?!]/i;

/** The commands under "Verification": listed ones, and those in shell code blocks. */
export function listedCommands(blocks: readonly Block[], diagnostics: Diagnostics): string[] {
  const hasCode = blocks.some((block) => block.kind === 'code');

  const commandsOf = (block: Block, index: number): string[] => {
    if (block.kind === 'code') {
      const introduction = blocks[index - 1];
      const isTyped = block.language === 'text' && !announcesOutput(introduction) && startsWithProgram(block.text);
      return isTyped || isShellBlock(block, introduction) ? commandsInBlock(block.text) : [];
    }

    const commands = commandsInText(block.text.trim(), block.kind === 'item');
    if (commands.length === 0 && block.kind === 'item' && !hasCode) {
      const message = `Line ${block.line}, under "Verification", is not run: ${quoted(block.text)}.`;
      diagnostics.warn('CHECK_NOT_UNDERSTOOD', `${message} If it is a command, list it alone, in backticks.`);
    }
    return commands;
  };

  return blocks.flatMap((block, index) =>
    commandsOf(block, index).map((command) => checked(command, block, diagnostics)),
  );
}

/** The command as it will run, with any flaw reported. Markdown joins the lines of an item, and of a span in backticks. */
function checked(command: string, block: Block, diagnostics: Diagnostics): string {
  const typed = block.kind === 'code' ? [command] : command.split('\n');
  const lines = typed.map((text) => ({ text: text.trim(), endColumn: '- '.length + text.length }));
  const joined = typed.join(' ');

  const joining = block.text.includes('`') ? 'requested' : 'maybeWrapped';
  const flaw = flawOfFoldedCommand(lines, joining) ?? flawOfCommand(joined);
  if (flaw !== null) diagnostics.flaw(lineOfCommand(block, command), 'Under "Verification"', flaw);
  return joined;
}

/** The line on which the faulty part of a command stands, or else the one on which it starts. */
export function lineOfCommand(block: Block, command: string): number {
  const faulty = commandLines(command).find((line) => flawOfCommand(line.command) !== null);
  const [start = ''] = (faulty?.command ?? command).split('\n');
  const offset = block.text.split('\n').findIndex((line) => line.includes(start));
  return block.line + (block.kind === 'code' && block.isFenced ? 1 : 0) + Math.max(0, offset);
}

/** A block with no language counts as shell, unless the text before it calls it output. */
export function isShellBlock({ language }: { language: string }, introduction: Block | undefined): boolean {
  return SHELL_LANGUAGES.test(language) && !(language === '' && announcesOutput(introduction));
}

function announcesOutput(block: Block | undefined): boolean {
  return block?.kind !== 'code' && /\b(output|prints?):?\W*$/i.test(block?.text ?? '');
}

export function commandsInBlock(block: string): string[] {
  const script = withoutPrompts(block);
  const lines = commandLines(script);

  if (lines.length > 1 && lines.some((line) => CARRIES_STATE.test(line.syntax))) return [script.trim()];
  return lines.map((line) => line.command);
}

/** In a transcript, the lines without a prompt are output, unless they continue a command. */
export function withoutPrompts(block: string): string {
  const lines = block.split('\n');
  if (!PROMPT.test(lines.find((line) => /^\s*[^\s#]/.test(line)) ?? '')) return block;

  let continues = false;
  const typed = lines.filter((line) => {
    const isTyped = continues || PROMPT.test(line);
    continues = isTyped && /(\\|&&|\|)\s*$/.test(line);
    return isTyped;
  });
  return typed.map((line) => line.replace(PROMPT, '').replace(/^> /, '')).join('\n');
}

/** What may come before a command in backticks, such as "Run" or "Tests:", and the words that rule it out. */
const LEAD_IN = /^(?:(?:then |first )?(?:run|execute):?\s+|运行\s*|执行\s*|[^`:：\n]{1,40}[:：]\**\s*)?(?=`)/i;
const NOT_TO_RUN = /\b(not|never|avoid|skip|optional|manual|expected|example)|n't|不/i;

function commandsInText(text: string, isItem: boolean): string[] {
  const bare = text.replace(PROMPT, '');
  if (isItem && !bare.includes('`')) return startsWithProgram(bare) ? [bare] : [];

  const leadIn = LEAD_IN.exec(text)?.[0];
  if (leadIn === undefined || NOT_TO_RUN.test(leadIn)) return [];

  const commands: string[] = [];
  const span = /(?:\s*,)?\s*(?:(?:and|then)\s+)*(`{1,2})(?!`)(.+?)\1(?!`)/sy;
  span.lastIndex = leadIn.length;

  for (let match = span.exec(text); match !== null; match = span.exec(text)) {
    const command = (match[2] ?? '').trim().replace(PROMPT, '');
    const standsAlone = /^\s*(?:$|[-–—(（.。])/.test(text.slice(span.lastIndex, span.lastIndex + 10));
    const isCommand = standsAlone || /^(run|execute)/i.test(leadIn) || /^[a-z][\w-]*\s+[\w-]/.test(command);

    if (command && (startsWithProgram(command) || (isCommand && !/^[\w.]+\(/.test(command)))) commands.push(command);
  }
  return commands;
}
