import type { Offer } from '../../../flows/overview/offers.ts';

interface Wording {
  label: string;
  effect: string;
  isPrimary?: boolean;
  needsWords?: boolean;
}

const USUAL: Record<Offer['action'], Wording> = {
  approve: { label: 'Approve', effect: 'The reviewed commit is merged, with no further approval.', isPrimary: true },
  accept: {
    label: 'Accept',
    effect: 'Records that you reviewed the diff, and closes the task. Nothing is committed.',
    isPrimary: true,
  },
  'request-changes': {
    label: 'Request changes',
    effect: 'A worker revises the work, with your words.',
    needsWords: true,
  },
  answer: { label: 'Answer', effect: 'A worker goes on, with your answer.', isPrimary: true, needsWords: true },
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

const PARTICULAR: Partial<Record<`${Offer['on']} ${Offer['action']}`, Wording>> = {
  'run cancel': { label: 'Cancel run', effect: 'The worker is stopped and the run is sealed. Its edits stay.' },
  'run retry': { label: 'Retry', effect: 'The next attempt starts. Your note goes to the worker.' },
  'phase retry': {
    label: 'Reopen step',
    effect: 'The step is pending again, with fresh attempts and your note, for the next `phase run`.',
  },
};

export function wordingOf({ on, action }: Offer): Wording {
  return PARTICULAR[`${on} ${action}`] ?? USUAL[action];
}
