import type { Preview } from '../../runs/preview.ts';
import { oneLine, printable, shellWord } from '../../system/text.ts';
import { labelled, printableLines, style } from './style.ts';

export function previewView(preview: Preview): string {
  const checks = preview.checks.map(describeCheck);

  const details = labelled([
    ['Type', preview.taskType],
    ['Workspace', printableLines(preview.workspace)],
    ['Worker', printableLines(preview.workerType)],
    ['Command', printableLines(preview.command.map(shellWord).join(' ') || 'none')],
    ['Timeout', `${preview.timeoutSeconds} s`],
    ['Scope', preview.scope.length > 0 ? preview.scope.flatMap(printableLines) : 'the whole workspace'],
    ['Out of scope', preview.outOfScope.flatMap(printableLines)],
    ['Checks', checks.length > 0 ? checks.flatMap(printableLines) : 'none'],
  ]);
  const heading = `${style.bold(oneLine(preview.title))}  ${style.dim('(dry run: nothing was started)')}`;
  return `${heading}\n${details}\n\n${style.dim('--- prompt, on standard input ---')}\n${printable(preview.prompt)}`;
}

function describeCheck({ command, cwd, once, holdout }: Preview['checks'][number]): string {
  const remarks = [
    cwd !== '.' && `in ${cwd}`,
    once && 'runs once, after the worker',
    holdout !== undefined && 'held out: the worker is not shown it',
  ].filter(Boolean);
  return remarks.length === 0 ? command : `${command}  (${remarks.join('; ')})`;
}
