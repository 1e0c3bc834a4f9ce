import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { HOLD_CODES } from '../../../evidence/status.ts';
import type { AvailableAction } from '../../../flows/overview/actions.ts';
import type { ActionReply } from '../../actions.ts';
import type { ErrorJson } from '../../views.ts';
import { callApi } from '../api.ts';
import { refreshViews } from '../live.ts';
import { Store, useStore } from '../store.ts';
import { ErrorNotice } from './basics.tsx';

interface OpenAction {
  offer: AvailableAction;
  title: string;
}

/** The open dialog. It keeps the action as it was when its button was pressed, so a live update cannot change what is sent. */
const opened = new Store<OpenAction | null>(null);
const toast = new Store<ActionReply | null>(null);
/** Notes that were typed and not sent. */
const drafts = new Map<string, string>();

const TOAST_MS = 10_000;
/** Refusals that a note overcomes. Their own hints name a flag of the command line. */
const NEEDS_REASON = [...HOLD_CODES, 'CHECK_DROPPED', 'SCOPE_WIDENED'];

interface ButtonsProps {
  offers: AvailableAction[];
  title: string;
  /** The page's diff has not been shown yet, so nothing can be accepted or approved. */
  awaitsDiff?: boolean;
}

export function ActionButtons({ offers, title, awaitsDiff = false }: ButtonsProps) {
  const buttons = offers.map((offer) => (
    <ActionButton key={keyOf(offer)} offer={offer} title={title} isDisabled={awaitsDiff && needsDiff(offer)} />
  ));
  return offers.length === 0 ? null : <div class="buttons">{buttons}</div>;
}

export const needsDiff = ({ action }: AvailableAction) => action === 'accept' || action === 'approve';

function ActionButton({ offer, title, isDisabled }: OpenAction & { isDisabled: boolean }) {
  const { label, isPrimary } = wordingOf(offer);
  return (
    <button
      type="button"
      class={isPrimary ? 'primary' : ''}
      aria-disabled={isDisabled}
      title={isDisabled ? 'The diff has not loaded yet' : undefined}
      onClick={() => isDisabled || opened.set({ offer, title })}
    >
      {label}
    </button>
  );
}

export function ActionDialog() {
  const decision = useStore(opened);
  return decision && <ActionForm key={keyOf(decision.offer)} {...decision} />;
}

function ActionForm({ offer, title }: OpenAction) {
  const { label, effect, needsNote } = wordingOf(offer);
  const dialog = useRef<HTMLDialogElement>(null);
  const [note, setNote] = useState(drafts.get(keyOf(offer)) ?? '');
  const [problem, setProblem] = useState<ErrorJson>();
  const [isSending, setSending] = useState(false);
  const hint = `If you have looked at that and it is right, say why in the note, and press ${label} again.`;

  useLayoutEffect(() => dialog.current?.showModal(), []);

  function write(text: string) {
    drafts.set(keyOf(offer), text);
    setNote(text);
  }

  async function send(event: Event) {
    event.preventDefault();
    if (isSending) return;

    setSending(true);
    const reply = await callApi<ActionReply>('/actions', { offer, note });
    setSending(false);
    setProblem(reply.problem);
    refreshViews();

    if (reply.problem !== undefined) {
      if (!dialog.current?.open) toast.set(reply.problem);
      return;
    }
    drafts.delete(keyOf(offer));
    toast.set(reply.data);
    dialog.current?.close();
  }

  return (
    <dialog ref={dialog} aria-labelledby="decision" onClose={() => opened.set(null)}>
      <form onSubmit={send}>
        <h2 id="decision">
          {label}: {title}
        </h2>
        <p class="muted">{effect}</p>
        <label class="field">
          <span>{needsNote ? 'Note for the worker' : 'Note (optional)'}</span>
          <textarea
            rows={4}
            required={needsNote}
            value={note}
            onInput={(event) => write(event.currentTarget.value)}
            onKeyDown={(event) => {
              if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) event.currentTarget.form?.requestSubmit();
            }}
          />
        </label>
        {problem && <ErrorNotice problem={NEEDS_REASON.includes(problem.code) ? { ...problem, hint } : problem} />}
        <div class="buttons">
          <button type="submit" class="primary" aria-disabled={isSending}>
            {isSending ? 'Working…' : label}
          </button>
          <button type="button" onClick={() => dialog.current?.close()}>
            Not now
          </button>
          <span class="muted keys">Ctrl+Enter sends</span>
        </div>
      </form>
    </dialog>
  );
}

export function Toast() {
  const reply = useStore(toast);

  useEffect(() => {
    const timer = setTimeout(() => toast.set(null), TOAST_MS);
    return () => clearTimeout(timer);
  }, [reply]);

  return <div aria-live="polite">{reply && <p class="toast">{reply.message}</p>}</div>;
}

/** The key of an unsent note. It leaves out the version, so that the note is still there after the task has changed. */
function keyOf(offer: AvailableAction): string {
  return JSON.stringify({ ...offer, version: undefined });
}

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
    effect: 'Records that you reviewed the diff, and closes the task. Nothing is committed. Held work needs a note.',
    isPrimary: true,
  },
  'request-changes': {
    label: 'Request changes',
    effect: 'A worker revises the work, with your words.',
    needsNote: true,
  },
  answer: { label: 'Answer', effect: 'A worker goes on, with your answer.', isPrimary: true, needsNote: true },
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

function wordingOf({ on, action }: AvailableAction): Wording {
  return BY_SUBJECT[`${on} ${action}`] ?? BY_ACTION[action];
}
