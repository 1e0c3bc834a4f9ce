import fs from 'node:fs';
import path from 'node:path';
import { countFindings, worstFirst } from '../../evidence/describe-review.ts';
import { exitCodeOf } from '../../evidence/status.ts';
import type { Base } from '../../git/base.ts';
import type { LocatedBranch } from '../../runs/branch.ts';
import type { SealedResult } from '../../runs/sealed.ts';
import { observationsOf } from '../../runs/stored-run.ts';
import { loadSnapshot } from '../../snapshot/manifests.ts';
import { absolutePathIn, type Change, isLink, pathsOf } from '../../snapshot/snapshot.ts';
import { EXIT, machineError, messageOf, orUndefined } from '../../system/errors.ts';
import { readSmallFile } from '../../system/files.ts';
import { packageVersion } from '../../system/package.ts';
import { realPath } from '../../system/paths.ts';
import type { FlowEnding } from '../runtime/ending-notification.ts';
import type { ReviewDraft } from './contract.ts';
import { type FailOn, isAtOrAbove, type LocatedFinding, locateFinding, type ReviewedFiles } from './findings.ts';
import { sarifOf } from './sarif.ts';

const LARGEST_COUNTED_BYTES = 8 * 1024 * 1024;

export interface Reviewed extends FlowEnding, Base {
  outcome: 'passed' | 'changes-needed' | 'not-reviewed';
  failOn: FailOn;
  /** From the root of the working tree. */
  changedFiles: string[];
  /** The worst first. Empty if the review did not happen. */
  findings: LocatedFinding[];
  /** The file that was written, if any. */
  sarif: string | null;
  result: SealedResult;
}

/** Judges a review's run by `failOn`, and writes the SARIF file. `command` repeats the review. */
export function reviewEnding(
  result: SealedResult,
  { tree, base, mergeBase }: LocatedBranch,
  { changes }: ReviewDraft,
  { failOn, sarif, command }: { failOn: FailOn; sarif?: string | undefined; command: string },
): Reviewed {
  const about = { base, mergeBase, failOn, changedFiles: pathsOf(changes), result };
  if (!result.deliverable) {
    // Exit 1 must mean findings. And a SARIF file with none would close every alert of the last review.
    const exitCode = exitCodeOf(result) === EXIT.failed ? EXIT.machine : exitCodeOf(result);
    const { code = 'OUTPUT_TRUNCATED', message = "The reviewer's answer was too long." } = result.workerError ?? {};
    const ending = { exitCode, message: `${code}: ${message}`, next: command };
    return { outcome: 'not-reviewed', ...ending, findings: [], sarif: null, ...about };
  }

  const reviewed = filesReviewedBy(result.runId, tree, changes);
  const findings = worstFirst(result.findings.map((finding) => locateFinding(finding, reviewed)));
  const hasFailed = findings.some(({ severity }) => isAtOrAbove(severity, failOn));
  return {
    outcome: hasFailed ? 'changes-needed' : 'passed',
    exitCode: hasFailed ? EXIT.failed : EXIT.ok,
    message: `The review has ${countFindings(findings)}.`,
    next: hasFailed ? command : null,
    findings,
    sarif: sarif === undefined ? null : writeSarif(sarif, findings, changes),
    ...about,
  };
}

function filesReviewedBy(runId: string, tree: string, changes: Change[]): ReviewedFiles {
  const { snapshots, mirror } = observationsOf(runId);
  const snapshot = loadSnapshot(snapshots.before ?? '');
  const deleted = new Set(pathsOf(changes.filter(({ after }) => after === null)));

  return {
    roots: [mirror ?? tree, realPath(mirror ?? tree), tree],
    lineCountOf(file) {
      const state = snapshot.files.get(file);
      if (state === undefined || state.ignored) return deleted.has(file) ? 0 : undefined;
      if (isLink(state)) return 0;

      const content = orUndefined(() => readSmallFile(absolutePathIn(snapshot, file), LARGEST_COUNTED_BYTES));
      return content?.toString('latin1').replace(/\n$/, '').split('\n').length ?? 0;
    },
  };
}

function writeSarif(typed: string, findings: LocatedFinding[], changes: Change[]): string {
  const file = path.resolve(typed);
  const fallback = changes.find(({ after }) => after !== null) ?? changes[0];
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, `${JSON.stringify(sarifOf(findings, fallback?.path ?? '', packageVersion()), null, 2)}\n`);
    return file;
  } catch (error) {
    const hint = 'Repeat the command with another --sarif. The review is kept, and is not made again.';
    throw machineError('SARIF_NOT_WRITTEN', `${file} cannot be written: ${messageOf(error)}`, hint);
  }
}
