import fs from 'node:fs';
import { isContractPath } from '../../contract/names.ts';
import { compileScope } from '../../contract/scope.ts';
import type { Violation } from '../../evidence/result.ts';
import { ruleFinder } from '../../execution/rules.ts';
import { pathKinds } from '../../execution/sort-changes.ts';
import { hashesSealedAt } from '../../ledger/artifacts.ts';
import { outlookOf } from '../../snapshot/outlook.ts';
import { absolutePathIn, type FileState } from '../../snapshot/snapshot.ts';
import { lstatIfPresent } from '../../snapshot/walk.ts';
import { sha256 } from '../../system/hash.ts';
import type { GuardedRun } from './run.ts';

/** The rule that the snapshot would hold against this edit. `file` is from the workspace root. */
export function foreseeViolation(file: string, isRemoval: boolean, run: GuardedRun): Violation['rule'] | null {
  const { plan } = run;
  const baseline = run.baseline();
  const { isProtected } = pathKinds({ plan, hashesSealedAt }, [baseline]);
  const ruleBrokenBy = ruleFinder(plan, isProtected);

  const original = baseline.files.get(file);
  if (original === undefined && (isRemoval || isContractPath(file))) return null;

  const outlook = outlookOf(baseline, file, (ruleFile) => ruleBrokenBy(ruleFile) === null);
  const countsThoughIgnored = isProtected(file) || compileScope(plan.contract).namesLiterally(file);
  if (outlook === 'unseen' || (outlook === 'ignored' && !countsThoughIgnored)) return null;
  return original !== undefined && hasChanged(absolutePathIn(baseline, file), original) ? null : ruleBrokenBy(file);
}

/** A command may already have changed it unseen, and the worker must be free to mend that. */
function hasChanged(file: string, original: FileState): boolean {
  const stats = lstatIfPresent(file);
  if (stats === undefined || stats.size !== original.size) return true;
  return stats.isFile() && sha256(fs.readFileSync(file)) !== original.hash;
}
