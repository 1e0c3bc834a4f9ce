import { HOLD_CODES } from '../../evidence/status.ts';
import type { AvailableAction } from '../../flows/overview/actions.ts';
import type { ErrorJson } from '../views.ts';

/** What a button says, and what its dialog says that it will do. */
interface Wording {
  label: string;
  effect: string;
  isPrimary?: boolean;
  needsNote?: boolean;
  /** Nothing would keep a note. */
  hasNoNote?: boolean;
}

const GOES_ON = 'It goes on in the background, with the options that it was started with.';
const ACCEPT_HELD = 'Records that you reviewed the diff, with your note on why it is right. Then the work goes on.';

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
    effect: 'The task is given up, and its dependants are stranded. You can still land the rest of its plan.',
  },
  start: {
    label: 'Start',
    effect: 'The draft is approved as it is shown. Workers begin, and its checks run on this machine.',
    isPrimary: true,
    hasNoNote: true,
  },
  run: { label: 'Run', effect: GOES_ON, isPrimary: true, hasNoNote: true },
  'raise-budget': {
    label: 'Raise the budget',
    effect: 'It goes on in the background, and may spend as much again as its budget allowed.',
    isPrimary: true,
    hasNoNote: true,
  },
  'reset-capacity': {
    label: 'Reset the capacity',
    effect: 'As many tasks may run as the configuration says, but at least one, and the plan goes on.',
    isPrimary: true,
  },
  land: {
    label: 'Land',
    effect: 'What is merged is checked together with the base, and lands if it passes. Other tasks are left out.',
    isPrimary: true,
  },
  append: {
    label: 'Add a task',
    effect: 'A worker mends what you describe. The plan lands once that is merged and passes the checks.',
    isPrimary: true,
    needsNote: true,
  },
  'open-pull-request': {
    label: 'Open a pull request',
    effect: 'The branch is pushed, and a pull request is opened with gh.',
    isPrimary: true,
  },
  fetch: {
    label: 'Check for the merge',
    effect: "Fetches from the project's remotes. The plan is delivered if its base has its work.",
    hasNoNote: true,
  },
  skip: { label: 'Skip step', effect: 'The step is passed over, and the phase goes on in the background.' },
  'count-as-done': {
    label: 'Count as done',
    effect: 'The checks run once more, and no worker starts.',
    hasNoNote: true,
  },
};

/** Where the same action means something else on a run, a plan, a phase or a long run. */
const BY_SUBJECT: Partial<Record<`${AvailableAction['on']} ${AvailableAction['action']}`, Wording>> = {
  'run cancel': { label: 'Cancel run', effect: 'The worker is stopped and the run is sealed. Its edits stay.' },
  'run retry': { label: 'Retry', effect: 'The next attempt starts. Your note goes to the worker.' },
  'plan request-changes': { label: 'Request changes', effect: 'The planner revises the draft.', needsNote: true },
  'plan answer': {
    label: 'Answer',
    effect: 'The planner goes on, with your answer.',
    isPrimary: true,
    needsNote: true,
  },
  'plan resume': {
    label: 'Resume',
    effect: 'The planning goes on where it stopped.',
    isPrimary: true,
    hasNoNote: true,
  },
  'plan close': {
    label: 'Close plan',
    effect: 'The plan is given up, and its tasks are cancelled. What is merged stays on its branch.',
  },
  'phase retry': {
    label: 'Retry step',
    effect: 'The step gets fresh attempts and your note, and the phase goes on in the background.',
    isPrimary: true,
  },
  'phase accept': { label: 'Accept', effect: ACCEPT_HELD, isPrimary: true },
  'phase close': {
    label: 'Give up',
    effect: 'It no longer waits for you. Its branch and its files are kept, and its worktree is removed.',
  },
  'longrun accept': { label: 'Accept', effect: ACCEPT_HELD, isPrimary: true },
  'longrun run': { label: 'Run', effect: `${GOES_ON} Your note goes to the worker.`, isPrimary: true },
};

export function wordingOf(offer: AvailableAction): Wording {
  const wording = BY_SUBJECT[`${offer.on} ${offer.action}`] ?? BY_ACTION[offer.action];
  return 'name' in offer ? { ...wording, label: `${wording.label} ${offer.name}` } : wording;
}

/** Why a flow has stopped was written for the command line. This has it name the buttons that stand beside it. */
export function withButtonNames(reason: string, offers: AvailableAction[]): string {
  const labelOf = (...actions: AvailableAction['action'][]) => {
    const offer = offers.find(({ action }) => actions.includes(action));
    return offer && wordingOf(offer).label;
  };
  const again = labelOf('run', 'land', 'raise-budget', 'resume', 'retry');
  const countAsDone = labelOf('skip', 'count-as-done', 'approve');

  const rewrites: [RegExp, string | undefined][] = [
    [/ To count it as done: `.*/s, countAsDone && ` If so, press ${countAsDone}.`],
    [/ If that is right, say why before you retry: .*/s, ' If that is right, press Accept and say why.'],
    [/Add a task that mends it with `[^`]*`/, labelOf('append') && 'Press Add a task to have it mended'],
    [/Repeat the command/g, again && `Press ${again}`],
    [/repeat the command|\brun again\b/g, again && `press ${again}`],
  ];
  return rewrites.reduce((text, [pattern, words]) => (words ? text.replace(pattern, () => words) : text), reason);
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
    NEEDS_PERSON: `Say in the note what you have found, and press ${button} again.`,
    TASK_BUSY: `Wait until that has ended, and press ${button} again.`,
    BRANCH_EXISTS: 'Choose “Commit it on a new branch”, with another name.',
    NO_CHECKS: `List the project's test command under "verify" in agentctl.config.json, and press ${button} again.`,
  };
  const hint = hints[problem.code] ?? problem.hint.replaceAll('repeat the command', `press ${button} again`);
  return { ...problem, hint };
}
