import type { Preview } from '../../runs/preview.ts';
import { oneLine, printable, shellWord } from '../../system/text.ts';
import { labelled, style } from './style.ts';

export function previewView(preview: Preview): string {
  const lines = (texts: string[]) => texts.flatMap((text) => printable(text).split('\n'));
  const checks = preview.checks.map(({ command, cwd }) => (cwd === '.' ? command : `${command}  (in ${cwd})`));

  const details = labelled([
    ['Type', preview.taskType],
    ['Workspace', lines([preview.workspace])],
    ['Worker', lines([preview.workerType])],
    ['Command', lines([preview.command.map(shellWord).join(' ') || 'none'])],
    ['Timeout', `${preview.timeoutSeconds} s`],
    ['Scope', preview.scope.length > 0 ? lines(preview.scope) : 'the whole workspace'],
    ['Out of scope', lines(preview.outOfScope)],
    ['Checks', checks.length > 0 ? lines(checks) : 'none'],
  ]);
  const heading = `${style.bold(oneLine(preview.title))}  ${style.dim('(dry run: nothing was started)')}`;
  return `${heading}\n${details}\n\n${style.dim('--- prompt, on standard input ---')}\n${printable(preview.prompt)}`;
}
