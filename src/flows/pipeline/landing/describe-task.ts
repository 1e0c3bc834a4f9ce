import type { Check } from '../../../contract/contract.ts';
import { describeFindings } from '../../../evidence/describe.ts';
import { notesOf, type PlanTask } from '../../../ledger/pipeline/tasks.ts';
import { HELD_OUT_CHECK } from '../../../proof/index.ts';
import { oneLine } from '../../../system/text.ts';
import { provedRunOf } from '../proof.ts';
import { reviewOf } from '../views/task.ts';

/** A merged task's section in the description of a pull request. */
export function describeTask(task: PlanTask): string {
  const { criteria, checks } = task.spec;
  const review = reviewOf(task);
  const proof = provedRunOf(task)?.result.proof;
  const release =
    proof?.verdict === 'held'
      ? notesOf(task.id).findLast(
          ({ action, text }) => action === 'release-hold' && text?.includes(task.progress.checkedBy ?? ''),
        )
      : undefined;
  const approval = notesOf(task.id).findLast(({ action }) => action === 'approve');

  const facts = [
    ...criteria.map((criterion) => `Criterion: ${oneLine(criterion, 500)}`),
    `Checks: ${checks.map(describeCheck).join(', ') || 'none'}`,
    proof && `Proof: ${oneLine(proof.summary, 500)}`,
    release?.text && oneLine(release.text, 1000),
    review && `Review by ${review.worker}: ${oneLine(review.summary, 500)}`,
    approval &&
      `Approved by ${oneLine(approval.by)}${approval.text === null ? '' : `: ${oneLine(approval.text, 500)}`}`,
  ].filter(Boolean);

  return [
    `## ${oneLine(task.title)}`,
    facts.map((fact) => `- ${fact}`).join('\n'),
    ...(review?.findings.length ? [`Findings that were left open:\n\n${describeFindings(review.findings)}`] : []),
  ].join('\n\n');
}

/** A pull request is read by later workers too. */
function describeCheck({ command, holdout }: Check): string {
  return holdout === undefined ? `\`${oneLine(command, 120)}\`` : HELD_OUT_CHECK;
}
