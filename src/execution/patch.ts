import fs from 'node:fs';
import { isDistinctive } from '../evidence/secrets.ts';
import { readObject } from '../snapshot/objects.ts';
import { fetchContents, LARGEST_PATCHED_FILE, writePatch } from '../snapshot/patch.ts';
import { type Change, type FileState, pathsOf, type Snapshot } from '../snapshot/snapshot.ts';
import { type Warning, warningsFrom } from '../system/errors.ts';
import { listSome } from '../system/text.ts';

/** Writes a run's patch. It lies beside the contract and may be committed, so nothing secret goes into it. */
export async function writeRunPatch(
  changes: Change[],
  origin: Snapshot,
  file: string,
  { isWithheld, secrets }: { isWithheld(change: Change): boolean; secrets: readonly string[] },
): Promise<{ isWritten: boolean; warnings: Warning[] }> {
  // Withheld files are fetched too, so that an undo works even if the repository later loses these commits.
  await fetchContents(changes, origin);

  const candidates = changes.filter((change) => !isWithheld(change));
  const leaking = new Set(candidates.filter((change) => addsSecret(change, secrets.filter(isDistinctive))));
  const included = candidates.filter((change) => !leaking.has(change));
  const leftOut = included.length === 0 ? [] : await writePatch(included, origin, file);

  const leaks = pathsOf([...leaking]);
  const warnings = warningsFrom({
    SECRET_WRITTEN: leaks.length > 0 && `A secret was written into ${listSome(leaks)}, which the patch leaves out.`,
    PATCH_INCOMPLETE:
      leftOut.length > 0 && `The patch leaves out ${listSome(leftOut)}: too large, or no longer readable.`,
  });
  return { isWritten: included.length > 0 && fs.statSync(file).size > 0, warnings };
}

function addsSecret({ before, after }: Change, secrets: readonly string[]): boolean {
  const added = secretsIn(after, secrets);
  return added.length > secretsIn(before, added).length;
}

function secretsIn(state: FileState | null, secrets: readonly string[]): string[] {
  const content = secrets.length === 0 ? undefined : readObject(state, LARGEST_PATCHED_FILE);
  return secrets.filter((secret) => content?.includes(secret));
}
