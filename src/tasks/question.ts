import type { RunRecord } from '../ledger/runs.ts';
import { readSealedResultAlone } from '../runs/sealed.ts';
import { unlessAgentctlError } from '../system/errors.ts';
import { printable } from '../system/text.ts';

/** All that a blocked worker asked, with its line breaks: untrusted. Null if it asked nothing, or its result does not verify. */
export function questionOf(run: RunRecord | undefined): string | null {
  const result = run?.errorCode === 'NEEDS_INPUT' ? unlessAgentctlError(() => readSealedResultAlone(run)) : undefined;
  if (result === undefined) return null;

  const { summary, limitations } = result;
  return printable([summary, ...limitations.filter((text) => !summary.includes(text))].join('\n\n')).trim();
}
