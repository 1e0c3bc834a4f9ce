import * as z from 'zod';
import { flawOfPathEscapes } from '../contract/escapes.ts';
import { type Flaw, quoted } from '../contract/problems.ts';
import type { KeySet } from '../contract/read-mapping.ts';
import { listOf, text, withFlawCheck, yesOrNo } from '../contract/values.ts';
import type { SandboxSetting } from './settings.ts';

const paths = listOf(withFlawCheck(flawOfPath, text('a path')).trim());

const rulesSchema = z
  .object({
    write: paths.describe('Further files and folders that may be written: absolute, from ~, or from the workspace.'),
    hide: paths.describe('Further files and folders that may not be read.'),
    network: yesOrNo.describe('False keeps the checks off the network.'),
  })
  .partial();

/** zod reports a failed union as a whole, so the choice is made first, and an error can name the key and its line. */
export const sandboxSchema: z.ZodType<SandboxSetting> = z.preprocess(
  (value, context) => {
    if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
    for (const issue of rulesSchema.safeParse(value, { reportInput: true }).error?.issues ?? [])
      context.addIssue({ ...issue });
    return value;
  },
  z.union([yesOrNo, rulesSchema], { error: 'true, false, or an object with write, hide or network' }),
);

export const SANDBOX_KEYS: KeySet = {
  known: Object.keys(rulesSchema.shape),
  guesses: { writable: 'write', allowWrite: 'write', hidden: 'hide', deny: 'hide', denyRead: 'hide', net: 'network' },
  // Ignoring `enabled: false` would turn the sandbox on.
  misplaced: { keys: ['enabled'], fix: 'An object turns the sandbox on. To turn it off, write false in its place.' },
};

/** A pattern that was taken for a name would hide nothing, and nobody would notice. */
function flawOfPath(typed: string): Flaw | null {
  if (/[*?]/.test(typed))
    return { message: `${quoted(typed)} is a pattern`, fix: 'Name each file, or the folder that holds them.' };
  if (/^\s*(?:\$|~[^/\s])/.test(typed))
    return { message: `${quoted(typed)} is not expanded`, fix: 'Write the path out, or start it with "~/".' };
  return flawOfPathEscapes(typed);
}
