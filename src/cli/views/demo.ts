import type { DemoEvent } from '../../demo/stage.ts';
import { plural, printable } from '../../system/text.ts';
import { FAIL, PASS, style, wrapped } from './style.ts';

const MARGIN = '  │ '.length;

export function demoEventView(event: DemoEvent): string {
  switch (event.type) {
    case 'scene':
      return `\n${style.bold.underline(`${event.number}. ${event.title}`)}`;
    case 'narration':
      return `\n${wrapped(event.text).join('\n')}`;
    case 'file':
      return `\n  ${style.cyan(event.path)}\n${quoted(event.content)}`;
    case 'edit':
      return `\n  ${style.cyan(event.path)}\n${quoted(`- ${event.before}\n+ ${event.after}`)}`;
    case 'command':
      return `\n  ${style.cyan(`$ ${event.command}`)}`;
    case 'output':
      return `${quoted(headOf(event.output, event.headLines))}\n  ${style.dim(`└ exit ${event.exitCode}`)}`;
  }
}

export function demoEndingView(): string {
  return [
    `\n${PASS} ${style.bold('The demo passed: every command ended as expected.')}`,
    '  In a project of your own, start with: agentctl init',
  ].join('\n');
}

function headOf(output: string, count = Number.POSITIVE_INFINITY): string {
  const lines = output.trimEnd().split('\n');
  if (lines.length <= count) return output;
  return [...lines.slice(0, count), `… ${plural(lines.length - count, 'more line')}`].join('\n');
}

/** The commands wrote to a pipe, and so without colour. Only their marks get it back. */
function quoted(text: string): string {
  return printable(text)
    .trimEnd()
    .split('\n')
    .flatMap(foldedToTerminal)
    .map((line) => `  ${style.dim('│')} ${line.replace('✔', PASS).replace('✖', FAIL)}`.trimEnd())
    .join('\n');
}

/** Breaks a long line at spaces where it can, so that the terminal does not break it through the margin. */
function foldedToTerminal(line: string): string[] {
  if (!process.stdout.columns) return [line];

  const width = Math.max(40, process.stdout.columns - MARGIN);
  return line.match(new RegExp(`.{1,${width}}(?= |$)|.{1,${width}}`, 'gu')) ?? [line];
}
