import fs from 'node:fs';
import { isContractPath } from '../../contract/names.ts';
import { absolutePathIn, type FileState } from '../../snapshot/snapshot.ts';
import { visibilityOf } from '../../snapshot/visibility.ts';
import { lstatIfPresent } from '../../snapshot/walk.ts';
import { sha256 } from '../../system/hash.ts';
import { pathRules } from '../../verdict/path-rules.ts';
import type { GuardedRun } from './run.ts';

/** The rule that this edit would be found to break when the run is judged. `file` is from the workspace root. */
export async function predictViolation(file: string, isRemoval: boolean, run: GuardedRun) {
  const baseline = run.baseline();
  const rules = pathRules({ plan: run.plan, sealedFiles: await run.sealedFiles() }, [baseline]);

  const original = baseline.files.get(file);
  if (original === undefined && (isRemoval || isContractPath(file))) return null;

  const visibility = visibilityOf(baseline, file, rules.mayChange);
  if (visibility === 'unseen' || (visibility === 'ignored' && !rules.countsThoughIgnored(file))) return null;
  if (original !== undefined && hasChanged(absolutePathIn(baseline, file), original)) return null;
  return rules.ruleBrokenBy(file);
}

/** A command may already have changed it unseen, and the worker must be free to mend that. */
function hasChanged(file: string, original: FileState): boolean {
  const stats = lstatIfPresent(file);
  if (stats === undefined || stats.size !== original.size) return true;
  return stats.isFile() && sha256(fs.readFileSync(file)) !== original.hash;
}
