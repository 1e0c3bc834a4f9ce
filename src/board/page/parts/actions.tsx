import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { AvailableAction } from '../../../flows/overview/actions.ts';
import type { ActionReply } from '../../actions.ts';
import type { CommitInput } from '../../input.ts';
import type { ErrorJson } from '../../views.ts';
import { callApi } from '../api.ts';
import { refreshViews } from '../live.ts';
import { Store, useStore } from '../store.ts';
import { withBoardHint, withButtonNames, wordingOf } from '../wording.ts';
import { ErrorNotice, Notice, sendOnCtrlEnter } from './basics.tsx';
import { CommitChoice } from './commit-choice.tsx';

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

/** Why a flow waits, above the buttons that take it on. Work is accepted only beside its diff, so not here. */
export function Stop({ reason, offers, title }: ButtonsProps & { reason: string | null }) {
  return (
    <>
      <Notice kind="warn prose" text={reason && withButtonNames(reason, offers)} />
      {offers.some(needsDiff) ? (
        <a href="#/">Review it under Needs you</a>
      ) : (
        <ActionButtons offers={offers} title={title} />
      )}
    </>
  );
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
  const { label, effect, needsNote, hasNoNote } = wordingOf(offer);
  const dialog = useRef<HTMLDialogElement>(null);
  const [note, setNote] = useState(drafts.get(keyOf(offer)) ?? '');
  const [problem, setProblem] = useState<ErrorJson>();
  const [isSending, setSending] = useState(false);
  const [commit, setCommit] = useState<CommitInput>();

  useLayoutEffect(() => dialog.current?.showModal(), []);

  function write(text: string) {
    drafts.set(keyOf(offer), text);
    setNote(text);
  }

  async function send(event: Event) {
    event.preventDefault();
    if (isSending) return;

    setSending(true);
    const reply = await callApi<ActionReply>('/actions', { offer, note, commit, runPhase: true });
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
      <form onSubmit={send} onKeyDown={sendOnCtrlEnter}>
        <h2 id="decision">
          {label}: {title}
        </h2>
        <p class="muted">{effect}</p>
        {!hasNoNote && (
          <label class="field">
            <span>{needsNote ? 'Note for the worker' : 'Note (optional)'}</span>
            <textarea
              rows={4}
              required={needsNote}
              value={note}
              onInput={(event) => write(event.currentTarget.value)}
            />
          </label>
        )}
        {offer.on === 'run' && offer.action === 'accept' && <CommitChoice value={commit} onChoose={setCommit} />}
        {problem && <ErrorNotice problem={withBoardHint(problem, label)} />}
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
