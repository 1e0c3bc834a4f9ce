import type { PhasePreview } from '../../flows/phases/preview.ts';
import type { PhaseRun } from '../../flows/phases/run.ts';
import type { ListedPhase, PhaseStatus } from '../../flows/phases/status.ts';
import { oneLine, printable } from '../../system/text.ts';
import { costCell, timeCell } from './spending.ts';
import { FAIL, labelled, PASS, style, table, wrapped } from './style.ts';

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

    const done = phase.steps.filter(({ status }) => status === 'completed').length;
    return [
      oneLine(phase.dir),
      phase.status,
      `${done} of ${phase.steps.length}`,
      timeCell(phase.spending),
      costCell(phase.spending),
    ];
  });
  return table([['PHASE', 'STATUS', 'STEPS', 'TIME', 'COST'], ...rows]);
}

export function phaseRunView(ended: PhaseRun): string {
  const next = ended.next === null ? [] : [`  Next: ${style.bold(printable(ended.next))}`];
  return [
    phaseView(ended),
    '',
    `${ended.exitCode === 0 ? PASS : FAIL} ${wrapped(ended.message, 2000).join('\n  ')}`,
    ...next,
  ].join('\n');
}

export function phasePreviewView({ phase, branch, workerType, steps }: PhasePreview): string {
  const details = steps.map(({ step, name, status, scope, expectRed, checks }) => {
    const rows = labelled([
      ['Scope', checks !== null && oneLine(scope.join(', ') || 'the whole workspace', 500)],
      [
        'Checks',
        checks === null ? 'none: its file is missing' : checks.flatMap((command) => printable(command).split('\n')),
      ],
      ['RED', expectRed && 'the checks must fail without the new code'],
    ]);
    return `${style.bold(oneLine(`Step ${step}: ${name}`))}  ${oneLine(status)}\n${rows}`;
  });
  return [
    `${oneLine(`${phase} would run on ${branch}, with ${workerType}.`)} ${style.dim('(dry run: nothing was started)')}`,
    ...details,
  ].join('\n\n');
}
