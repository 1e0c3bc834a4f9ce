import type { PhaseWaiting } from '../../flows/phases/waiting.ts';
import { oneLine, printable } from '../../system/text.ts';
import { labelled, style, wrapped } from './style.ts';

/** Why a phase waits for a person, and the command that goes on. Empty if it does not. */
export function waitingView({ dir, waiting }: { dir: string; waiting: PhaseWaiting | null }): string[] {
  if (waiting === null || waiting.isDismissed) return [];

  const rows = labelled([
    ['Why', wrapped(waiting.reason, 2000)],
    ['Next', style.bold(printable(waiting.next))],
  ]);
  return [`${style.yellow('!')} ${oneLine(dir)} waits for you\n${rows}`];
}
