import * as z from 'zod';
import { type Hold, holdOn, mayBeDoneAlready, proofSentence, waysToRelease } from '../evidence/describe-proof.ts';
import { describeFindingsToFix } from '../evidence/describe-review.ts';
import type { Result } from '../evidence/result.ts';
import { displayName } from '../system/text.ts';

const MOST_LISTED = 10;
const LONGEST_NAME = 160;

const names = z.array(z.string()).optional();

/** The reasons are left out, since `workerError` and `warnings` have them. */
export const proofSchema = z.object({
  verdict: z.enum(['proved', 'failed', 'held', 'off']),
  summary: z.string(),
  broken: names,
  testFiles: names,
  signs: names,
});

/** Only failed or held work has lists, so that a routine success stays small. */
export function shortProof(result: Result): z.infer<typeof proofSchema> | undefined {
  const { proof } = result;
  if (proof === undefined || proofSentence(result) === null) return undefined;

  const hold = holdOn(result);
  return {
    verdict: proof.verdict,
    summary: proof.summary,
    broken: firstNames(proof.broken),
    testFiles: firstNames(hold?.testFiles),
    signs: firstNames(hold?.reasons.flatMap(({ signs }) => signs)),
  };
}

/** What the lead is to do where `next` alone would mislead it. */
export function adviceOn(result: Result): string | undefined {
  const hold = holdOn(result);
  if (hold !== null) return adviceOnHold(hold);
  const toFix = describeFindingsToFix(result);
  if (toFix !== null)
    return `Changes are needed: the review has ${toFix}. \`status\` says only that it was carried out. Do not accept the work.`;
  if (!mayBeDoneAlready(result)) return undefined;

  return (
    'The task may be done already, and no attempt was used. Read the code. If something is missing, call draft_retry ' +
    'with a note that says what. If not, tell the user, who can close the task.'
  );
}

function adviceOnHold(hold: Hold): string {
  return [
    'The checks pass, but the work is held: `warnings` says why. Call read_diff, and compare it with the goal.',
    ...waysToRelease(hold, 'call accept_run with a note that says why'),
    'If it is not right, call draft_retry with a note that says what to change.',
  ].join(' ');
}

function firstNames(all: string[] | null | undefined): string[] | undefined {
  return all?.length ? all.slice(0, MOST_LISTED).map((name) => displayName(name, LONGEST_NAME)) : undefined;
}
