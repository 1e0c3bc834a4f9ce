import type { PhasePreview } from '../../flows/phases/preview.ts';
import type { PhaseRun } from '../../flows/phases/run.ts';
import type { ListedPhase, PhaseStatus } from '../../flows/phases/status.ts';
import { oneLine, printable } from '../../system/text.ts';
import { costCell, timeCell } from './spending.ts';
import { FAIL, labelled, PASS, printableLines, style, table, wrapped } from './style.ts';

export function phaseView({ dir, status, branch, steps }: PhaseStatus): string {
  const rows = steps.map(({ step, name, status: state, isRunning, attempts, spending, detail }) => [
    oneLine(`${step} ${name}`, 40),
    isRunning ? 'running' : oneLine(state, 20),
    String(attempts),
    timeCell(spending),
    costCell(spending),
    oneLine(detail ?? '', 70),
  ]);
  return `${style.bold(oneLine(dir))}  ${status}, on ${oneLine(branch)}\n${table([['STEP', 'STATUS', 'ATTEMPTS', 'TIME', 'COST', ''], ...rows])}`;
}

export function phaseListView(phases: ListedPhase[]): string {
  if (phases.length === 0) return 'No plans under phases/. Draft one with `agentctl phase plan`.';

  const rows = phases.map((phase) => {
    if (!('steps' in phase)) return [oneLine(phase.dir), phase.status, '', '', '', oneLine(phase.problem)];

    const { dir, status, steps, spending } = phase;
    const done = steps.filter((step) => step.status === 'completed').length;
    return [oneLine(dir), status, `${done} of ${steps.length}`, timeCell(spending), costCell(spending)];
  });
  return table([['PHASE', 'STATUS', 'STEPS', 'TIME', 'COST'], ...rows]);
}

export function phaseRunView(ended: PhaseRun): string {
  const next = ended.next === null ? '' : `\n  Next: ${style.bold(printable(ended.next))}`;
  const message = wrapped(ended.message, 2000).join('\n  ');
  return `${phaseView(ended)}\n\n${ended.exitCode === 0 ? PASS : FAIL} ${message}${next}`;
}

export function phasePreviewView({ phase, branch, workerType, steps }: PhasePreview): string {
  const details = steps.map(({ step, name, status, scope, expectRed, checks }) => {
    const rows = labelled([
      ['Scope', checks !== null && oneLine(scope.join(', ') || 'the whole workspace', 500)],
      ['Checks', checks?.flatMap(printableLines) ?? 'none: its file is missing'],
      ['RED', expectRed && 'the checks must fail without the new code'],
    ]);
    return `${style.bold(oneLine(`Step ${step}: ${name}`))}  ${oneLine(status)}\n${rows}`;
  });
  const heading = oneLine(`${phase} would run on ${branch}, with ${workerType}.`);
  return [`${heading} ${style.dim('(dry run: nothing was started)')}`, ...details].join('\n\n');
}
