import { HOLD_CODES } from '../../evidence/status.ts';
import type { AvailableAction } from '../../flows/overview/actions.ts';
import type { ErrorJson } from '../views.ts';

/** What a button says, and what its dialog says that it will do. */
interface Wording {
  label: string;
  effect: string;
  isPrimary?: boolean;
  needsNote?: boolean;
}

const BY_ACTION: Record<AvailableAction['action'], Wording> = {
  approve: { label: 'Approve', effect: 'The reviewed commit is merged, with no further approval.', isPrimary: true },
  accept: {
    label: 'Accept',
    effect: 'Records that you reviewed the diff, and closes the task. Held work needs a note.',
    isPrimary: true,
  },
  'request-changes': {
    label: 'Request changes',
    effect: 'A worker revises the work, with your words.',
    needsNote: true,
  },
  continue: {
    label: 'Continue',
    effect: 'The worker goes on with your note and all earlier ones, and the result is checked again.',
    needsNote: true,
  },
  answer: { label: 'Answer', effect: 'A worker goes on, with your answer.', isPrimary: true, needsNote: true },
  dismiss: { label: 'Dismiss', effect: 'It no longer waits for you. No worker starts.' },
  recheck: {
    label: 'Check again',
    effect: "The task's checks run on the files as they are now. No worker starts, and no attempt is used.",
    isPrimary: true,
  },
  validate: {
    label: 'Run checks',
    effect: "The project's own checks run on this work. If they pass, you can accept it.",
    isPrimary: true,
  },
  close: {
    label: 'Close task',
    effect: 'The task ends without being accepted. Its edits stay in the workspace, or are kept from its worktree.',
  },
  resolve: {
    label: 'Try again',
    effect: 'An escalated task is reviewed again. A failed merge goes back into the queue.',
  },
  'skip-qa': { label: 'Skip QA', effect: "It goes on to its review, without QA's failing tests." },
  pause: { label: 'Pause', effect: 'The worker is stopped. Its edits and its conversation are kept.' },
  resume: { label: 'Resume', effect: 'It goes on with the work as it is.' },
  stop: { label: 'Stop', effect: 'The task ends. Its work is kept, and it can be retried.' },
  retry: {
    label: 'Retry',
    effect: 'A task that has ended starts afresh, and its earlier work is set aside. A blocked one goes on.',
  },
  cancel: {
    label: 'Cancel task',
    effect: 'The task is given up. Its dependants are stranded, and its plan does not land.',
  },
};

/** Where the same action means something else on a run or a phase. */
const BY_SUBJECT: Partial<Record<`${AvailableAction['on']} ${AvailableAction['action']}`, Wording>> = {
  'run cancel': { label: 'Cancel run', effect: 'The worker is stopped and the run is sealed. Its edits stay.' },
  'run retry': { label: 'Retry', effect: 'The next attempt starts. Your note goes to the worker.' },
  'phase retry': {
    label: 'Reopen step',
    effect: 'The step is pending again, with fresh attempts and your note, when the phase is next run.',
  },
};

export function wordingOf({ on, action }: AvailableAction): Wording {
  return BY_SUBJECT[`${on} ${action}`] ?? BY_ACTION[action];
}

const SEND_BACK = 'To have the worker deal with it, close this form and send the work back with a note.';

/** An error's own hint names commands and flags. This gives it one that speaks of the button that was pressed. */
export function withBoardHint(problem: ErrorJson, button: string): ErrorJson {
  const sayWhy = `If you have looked at that and it is right, say why in the note, and press ${button} again.`;
  const hints: Record<string, string> = {
    ...Object.fromEntries([...HOLD_CODES, 'CHECK_DROPPED', 'SCOPE_WIDENED'].map((code) => [code, sayWhy])),
    CHANGED_OUTSIDE_CONFLICT: sayWhy,
    OWN_RESOLUTION: 'Commit your own resolution, close this form, and press Try again.',
    APPLY_CONFLICT: SEND_BACK,
    COMBINED_CHECK_FAILED: SEND_BACK,
    STALE_RESULT: 'Close this form, and have the files checked again.',
    TASK_BUSY: `Wait until that has ended, and press ${button} again.`,
    BRANCH_EXISTS: 'Choose “Commit it on a new branch”, with another name.',
    NO_CHECKS: `List the project's test command under "verify" in agentctl.config.json, and press ${button} again.`,
  };
  const hint = hints[problem.code] ?? problem.hint.replaceAll('repeat the command', `press ${button} again`);
  return { ...problem, hint };
}
