import path from 'node:path';
import { isScratch } from '../../checkout/ignored-files.ts';
import type { CheckRun } from '../../checks/run-check.ts';
import { repeatableChecks } from '../../contract/contract.ts';
import { pathsOf } from '../../snapshot/snapshot.ts';
import { listSome } from '../../system/text.ts';
import { describeCheck } from '../../verdict/verdict.ts';
import { compareRuns, hasLostTests } from '../compare-runs.ts';
import { type Finding, type Proving, unproved } from '../findings.ts';
import { findGenerator } from '../generators.ts';
import { CODE_FILE } from '../roles/file-names.ts';
import { hasFailed } from '../work.ts';
import { doubtAboutFailure, doubtAboutPass, firstError } from './control.ts';
import { describeLoss } from './tests-that-ran.ts';

/** If a worker changed something that the patch does not carry, the patch has to pass without that. */
export async function provePatchAlone(proving: Proving): Promise<Finding> {
  const { outsidePatch, contract } = proving.work;
  const notCarried = [...pathsOf(outsidePatch), ...scratchFoldersNamed(proving)];
  if (notCarried.length === 0 || repeatableChecks(contract.checks).length === 0) return {};

  const failure = await failureInCleanCheckout(proving);
  if (failure === null) return (await doubtAboutPass(proving)) ?? { shown: 'it also passes in a clean checkout' };

  const generator = findGenerator(proving.work);
  if (generator !== undefined) {
    return unproved(
      `In a clean checkout, ${failure}. It may only lack what ${generator} generates, which git ignores. Add a check that runs that script first.`,
    );
  }
  return (
    (await doubtAboutFailure(proving)) ?? {
      failure:
        `The patch does not pass by itself. In a clean checkout, ${failure}. The worker also changed files that the patch ` +
        `does not carry: ${listSome(notCarried, 5)}. Make the change in files that git tracks, and declare every package that it needs.`,
    }
  );
}

/** Nobody watches what is written to a folder such as `coverage`, so it counts once the work's files name it. */
function scratchFoldersNamed({ work, sorted }: Proving): string[] {
  const code = sorted.files.filter((file) => CODE_FILE.test(file.path));
  return work.snapshot.lens.skippedFolders.filter((folder) => {
    const name = path.posix.basename(folder);
    const mentions = (text: string | null) => (text ?? '').split(name).length;
    return isScratch(name, null) && code.some(({ text }) => mentions(text.after) > mentions(text.before));
  });
}

/** How the whole patch fails in the clean checkout. Null if it passes there as it did in the workspace. */
export async function failureInCleanCheckout({
  cleanRuns,
  checked,
}: Pick<Proving, 'cleanRuns' | 'checked'>): Promise<string | null> {
  const inClean = await cleanRuns.onNewCode();
  const failed = inClean.find(hasFailed)?.run;
  if (failed !== undefined) return `${describeCheck(failed)} (${firstError(failed)})`;

  const comparison = compareRuns(
    inClean.flatMap(({ check, run }) =>
      checked.filter((one) => one.check === check).map((one): [CheckRun, CheckRun] => [one.run, run]),
    ),
  );
  return hasLostTests(comparison) ? describeLoss(comparison) : null;
}
