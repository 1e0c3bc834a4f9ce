import type { Redactor } from '../evidence/redact.ts';
import { timestamp } from '../system/clock.ts';
import { oneLine, printable } from '../system/text.ts';
import type { Notification } from './channel.ts';
import { cutTo } from './cut.ts';

/** Also within what one environment variable can hold, on every platform. */
const MESSAGE_BYTES = 32_000;

/** Redacts before it cuts, since half a secret is no longer recognised. */
export function compose(draft: Omit<Notification, 'short' | 'sentAt'>, redactor: Redactor): Notification {
  const clean = (text: string) => redactor.text(printable(text)).trim();
  const title = oneLine(clean(draft.title)) || draft.status;
  const message = cutTo(MESSAGE_BYTES, clean(draft.message)) || title;

  return {
    status: draft.status,
    title,
    short: oneLine(message.split('\n', 1).join().replace(/^#+ /, '')),
    message,
    project: clean(draft.project),
    workspace: clean(draft.workspace),
    sentAt: timestamp(),
  };
}
