import type { DemoEvent } from '../../demo/stage.ts';
import { printable } from '../../system/text.ts';
import { FAIL, PASS, style, wrapped } from './style.ts';

export function demoEventView(event: DemoEvent): string {
  switch (event.type) {
    case 'scene':
      return `\n${style.bold.underline(`${event.number}. ${event.title}`)}`;
    case 'narration':
      return `\n${wrapped(event.text).join('\n')}`;
    case 'file':
      return `\n  ${style.cyan(event.path)}\n${quoted(event.content)}`;
    case 'command':
      return `\n  ${style.cyan(`$ ${event.command}`)}`;
    case 'output':
      return `${quoted(event.output)}\n  ${style.dim(`└ exit ${event.exitCode}`)}`;
  }
}

export function demoEndingView(): string {
  return [
    `\n${PASS} ${style.bold('The demo passed: every command ended as expected.')}`,
    '  In a project of your own, start with: agentctl init',
  ].join('\n');
}

/** The commands wrote to a pipe, and so without colour. Only their marks get it back. */
function quoted(text: string): string {
  return printable(text)
    .trimEnd()
    .split('\n')
    .map((line) => `  ${style.dim('│')} ${line.replace('✔', PASS).replace('✖', FAIL)}`.trimEnd())
    .join('\n');
}
