import { runDemo } from '../../demo/run.ts';
import { createScratch } from '../../demo/scratch.ts';
import type { DemoEvent } from '../../demo/session.ts';
import { plural, printable } from '../../system/text.ts';
import type { CommonInput } from '../define.ts';
import { present, print, tell } from '../output.ts';
import { abortOnStopSignals } from '../signals.ts';
import { FAIL, PASS, style, wrapped } from '../views/style.ts';

const MARGIN = '  │ '.length;

export async function run({ json, keep = false }: CommonInput & { keep?: boolean }): Promise<void> {
  const signal = abortOnStopSignals();
  const scratch = createScratch();
  const { project, home } = scratch;
  const events: DemoEvent[] = [];
  const onEvent = (event: DemoEvent) => (json ? events.push(event) : print(demoEventView(event)));

  try {
    await runDemo(scratch, { keep, signal, onEvent });
    present(json, { ok: true, kept: keep ? { project, home } : null, events }, demoEndingView);
  } finally {
    if (keep) tell(`\nThe copy is kept. To look around:\n  cd "${project}"\n  AGENTCTL_HOME="${home}" agentctl status`);
  }
}

function demoEventView(event: DemoEvent): string {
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

function demoEndingView(): string {
  const heading = style.bold('The demo passed: every command ended as expected.');
  return `\n${PASS} ${heading}\n  In a project of your own, start with: agentctl init`;
}

function headOf(output: string, count = Number.POSITIVE_INFINITY): string {
  const lines = output.trimEnd().split('\n');
  if (lines.length <= count) return output;
  return [...lines.slice(0, count), `… ${plural(lines.length - count, 'more line')}`].join('\n');
}

/** The demo's commands write to a pipe, so their output has no colour. Only ✔ and ✖ are coloured again here. */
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
