import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Offer } from '../../../flows/overview/offers.ts';
import type { Outcome } from '../../actions.ts';
import type { Problem } from '../../views.ts';
import { ask } from '../api.ts';
import { noteChange } from '../live.ts';
import { Store, useStore } from '../store.ts';
import { ProblemNote } from './basics.tsx';
import { wordingOf } from './wording.ts';

interface Decision {
  offer: Offer;
  title: string;
}

/** It holds the offer as it was when its button was pressed, and no live update reaches it. */
const opened = new Store<Decision | null>(null);
const toast = new Store<Outcome | null>(null);
const drafts = new Map<string, string>();

const TOAST_MS = 10_000;

export function Offers({ offers, title }: { offers: Offer[]; title: string }) {
  if (offers.length === 0) return null;

  return (
    <div class="buttons">
      {offers.map((offer) => {
        const { label, isPrimary } = wordingOf(offer);
        return (
          <button
            key={subjectOf(offer)}
            type="button"
            class={isPrimary ? 'primary' : ''}
            onClick={() => opened.set({ offer, title })}
          >
            {label}
          </button>
        );
      })}
    </div>
  );
}

export function DecisionDialog() {
  const decision = useStore(opened);
  return decision && <DecisionForm key={subjectOf(decision.offer)} {...decision} />;
}

function DecisionForm({ offer, title }: Decision) {
  const { label, effect, needsWords } = wordingOf(offer);
  const dialog = useRef<HTMLDialogElement>(null);
  const [note, setNote] = useState(drafts.get(subjectOf(offer)) ?? '');
  const [problem, setProblem] = useState<Problem>();
  const [isSending, setSending] = useState(false);

  useLayoutEffect(() => dialog.current?.showModal(), []);

  function write(text: string) {
    drafts.set(subjectOf(offer), text);
    setNote(text);
  }

  async function send(event: Event) {
    event.preventDefault();
    if (isSending) return;

    setSending(true);
    const reply = await ask<Outcome>('/actions', { offer, note });
    setSending(false);
    setProblem(reply.problem);
    noteChange();

    if (reply.problem !== undefined) {
      if (!dialog.current?.open) toast.set(reply.problem);
      return;
    }
    drafts.delete(subjectOf(offer));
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
          <span>{needsWords ? 'Note for the worker' : 'Note (optional)'}</span>
          <textarea
            rows={4}
            required={needsWords}
            value={note}
            onInput={(event) => write(event.currentTarget.value)}
            onKeyDown={(event) => {
              if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) event.currentTarget.form?.requestSubmit();
            }}
          />
        </label>
        {problem && <ProblemNote problem={problem} />}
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
  const outcome = useStore(toast);

  useEffect(() => {
    const timer = setTimeout(() => toast.set(null), TOAST_MS);
    return () => clearTimeout(timer);
  }, [outcome]);

  return <div aria-live="polite">{outcome && <p class="toast">{outcome.message}</p>}</div>;
}

/** Without the version, so that a note is still there when its task has moved on and been looked at again. */
function subjectOf(offer: Offer): string {
  return JSON.stringify({ ...offer, version: undefined });
}
