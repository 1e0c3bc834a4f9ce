import path from 'node:path';
import { compileScope } from '../contract/scope.ts';
import type { Redactor } from '../evidence/redact.ts';
import type { Job, ProofUnderReview } from '../job/job.ts';
import { findSnapshot } from '../snapshot/manifests.ts';
import { diffAgainstCommit } from '../snapshot/patch.ts';
import { escapePatch, isCutPatch } from '../snapshot/patch-text.ts';
import { haveSameFiles, ownRepository, type Snapshot } from '../snapshot/snapshot.ts';
import { escapeHidden } from '../system/escapes.ts';
import { renderTemplate } from '../system/package.ts';
import { relativePath } from '../system/paths.ts';
import { fenced, firstBytes, listSome, oneLine } from '../system/text.ts';
import { changesSinceOrigin, resolveDiffBase, shownDiff, taskChanges } from '../verdict/changes.ts';
import { pathRules } from '../verdict/path-rules.ts';
import type { Execution } from './execution.ts';

/** For the diff and the proof together. Leaves room for a contract within the smallest prompt limit of any agent. */
const LARGEST_REVIEW_BYTES = 120_000;
const LARGEST_TEST_EDITS_BYTES = 40_000;
const LARGEST_GOAL_BYTES = 10_000;
const MOST_SIGNS = 30;

const DIFF_CUT = {
  code: 'DIFF_CUT',
  message: 'The diff was too long, so the reviewer was shown only its start. Review the rest with a narrower scope.',
};

/** What a reviewer is given to look at: the diff, and the task's proof if it has one. */
export async function describeWorkUnderReview(
  { job, journal }: Execution,
  now: Snapshot,
  redactor: Redactor,
): Promise<string> {
  const diffOf = async (limit: number, files?: string[]) =>
    escapePatch(redactor.text(await changesUnderReview(job, now, limit, files)), limit);

  const shown = job.proofUnderReview;
  const proof = shown === null ? '' : redactor.text(await describeProof(job, shown, now, diffOf));
  const diff = await diffOf(Math.max(LARGEST_TEST_EDITS_BYTES, LARGEST_REVIEW_BYTES - Buffer.byteLength(proof)));
  if (isCutPatch(diff)) journal.record({ warnings: [DIFF_CUT] });
  return [part(diff === '' ? 'no-diff' : 'diff', { diff: fenced(diff, 'diff') }), proof].filter(Boolean).join('\n\n');
}

const part = (name: string, values?: Record<string, string>) => renderTemplate(`prompts/${name}.md`, values).trim();

async function describeProof(
  { plan }: Job,
  { runId, proof, goal, snapshot, files, testsToConfirm }: ProofUnderReview,
  now: Snapshot,
  diffOf: (limit: number, files: string[]) => Promise<string>,
): Promise<string> {
  const proved = findSnapshot(snapshot);
  const isCurrent = haveSameFiles(proved, now, files);
  // A review may look from a folder above the one in which the work was done.
  const fromHere = (file: string) =>
    path.posix.join(relativePath(now.workspace, proved?.workspace ?? now.workspace), file);

  const signs = proof.signs
    .slice(0, MOST_SIGNS)
    .map(({ file, line, message }) => `${fromHere(file)}:${line}: ${message}`);
  const facts = [
    `${proof.verdict}: ${proof.summary}`,
    ...proof.reasons.map(({ code, message }) => `${code}: ${message}`),
    ...(proof.testFiles.length > 0
      ? [`Tests and runner files that changed: ${listSome(proof.testFiles.map(fromHere), 20)}`]
      : []),
  ];
  const quoted = (lines: string[]) => fenced(lines.map((line) => oneLine(line, 1000)).join('\n'));
  const sections = [
    part('review-proof', { runId, facts: quoted(facts) }),
    !isCurrent && part('review-outdated'),
    signs.length > 0 && part('review-signs', { signs: quoted(signs) }),
  ];

  if (isCurrent && testsToConfirm.length > 0) {
    const tests = fenced(testsToConfirm.map((test) => escapeHidden(JSON.stringify(test))).join('\n'));
    const edits = fenced(await diffOf(LARGEST_TEST_EDITS_BYTES, proof.testFiles.map(fromHere)), 'diff');
    // A flow's review quotes the goal already. One that a person wrote may not.
    const needsGoal = goal !== null && plan.flow === null && !plan.contract.body.includes(goal);
    const quotedGoal = needsGoal
      ? `The task's goal:\n\n${fenced(firstBytes(goal, LARGEST_GOAL_BYTES), 'markdown')}`
      : '';
    sections.push(part('review-confirm', { tests, edits, goal: quotedGoal }));
  }
  return sections.filter(Boolean).join('\n\n');
}

/**
 * What a review is to look at, since its checkout has no git: the changes since `diff_base` if the contract names one,
 * else the task's own work, else whatever is uncommitted within the scope. `files` are shown whoever changed them.
 */
async function changesUnderReview(job: Job, now: Snapshot, limit: number, files?: string[]): Promise<string> {
  const { contract } = job.plan;
  const { isProtected, isAgentctlFile } = pathRules(job, [now]);
  const isShown = (file: string) => !isProtected(file) && !isAgentctlFile(file);

  if (contract.diffBase === null) {
    const own = files
      ? changesSinceOrigin(job.earlierWork, [], now, job).filter((change) => files.includes(change.path))
      : taskChanges(job.earlierWork, [], now, job);
    if (own.length > 0) return shownDiff(own, now, job, limit);
  }

  const repository = ownRepository(now);
  if (repository === undefined) return '';

  const isWanted = files ? (file: string) => files.includes(file) : compileScope(contract).allows;
  const base =
    contract.diffBase === null ? repository.head : await resolveDiffBase(now.workspace, contract.diffBase, job.plan);
  return diffAgainstCommit(now, base, (file) => isWanted(file) && isShown(file), limit);
}
