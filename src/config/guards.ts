import * as z from 'zod';
import type { KeySet } from '../contract/keys.ts';
import { listOf, oneOf, wholeNumber, yesOrNo } from '../contract/values.ts';
import { LANGUAGES, type Language, usualLanguageName } from './languages.ts';

export interface Guards {
  worker: boolean;
  lead: boolean;
  /** Null when the user has not said. It is then off, unless a flow has a default of its own. */
  relatedTests: boolean | Language[] | null;
  stopRetries: number;
}

/** claude gives up on an answer that is refused five times. */
const MOST_STOP_RETRIES = 4;

const languages = listOf(z.preprocess(usualLanguageName, oneOf(LANGUAGES)));

export const guardsSchema = z
  .object(
    {
      worker: yesOrNo.describe("Activates agentctl's hooks in every run's worker."),
      lead: yesOrNo.describe("Holds a lead that has agentctl's hooks to the lead's rules while a task is open."),
      relatedTests: z
        .union([z.null(), yesOrNo, languages], { error: `true, false, or a list of: ${LANGUAGES.join(', ')}` })
        .describe('Denies a worker an edit to production code that has no test file named after it.'),
      stopRetries: wholeNumber(0, MOST_STOP_RETRIES).describe('How often failing checks may send a worker back.'),
    },
    { error: 'an object, such as { "worker": true }' },
  )
  .partial();

export const GUARD_KEYS: KeySet = { known: Object.keys(guardsSchema.shape) };
