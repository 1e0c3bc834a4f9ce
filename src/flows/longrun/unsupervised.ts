import { itemText, type NotebookState, phaseStatusOf } from '../../notebook/format.ts';
import { longrunCommand } from './root.ts';

/** What a notebook says of work that no supervisor of agentctl's has seen, such as that of the Codex skill. */
export function statusFromNotebook(state: NotebookState, root: string) {
  const status = phaseStatusOf(state);
  const run = longrunCommand('run', root);

  if (status === 'done') {
    const message = 'Its notes say that it is done. agentctl did not supervise it, and has verified nothing yet.';
    return { status: 'done-unverified', message, next: run } as const;
  }
  if (status === 'blocked') {
    const message = `Its notes say that it is blocked: ${state.blockers.map(itemText).join('; ') || 'see blockers.md'}`;
    return { status: 'blocked', message, next: `${run} --note "<your answer>"` } as const;
  }

  const isPreparing = status === 'discovering' || status === 'planning';
  if (isPreparing && state.completed_phases.length + state.tests_run.length === 0) return {};
  const message = 'Its notes show work that agentctl did not supervise, and that is not finished.';
  return { status: 'interrupted', message, next: run } as const;
}
