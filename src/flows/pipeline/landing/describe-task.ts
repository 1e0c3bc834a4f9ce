import type { Check } from '../../../contract/contract.ts';
import { describeFindings } from '../../../evidence/describe.ts';
import { notesOf, type PlanTask } from '../../../ledger/pipeline/tasks.ts';
import { HELD_OUT_CHECK } from '../../../proof/index.ts';
import { oneLine } from '../../../system/text.ts';
import { code } from '../../../tasks/delivery-text.ts';
import { provedRunOf } from '../proof.ts';
import { reviewOf } from '../views/task.ts';

/** A merged task's section in the description of a pull request. */
export function describeTask(task: PlanTask): string {
  const findings = reviewOf(task)?.findings ?? [];
  const facts = factsAbout(task, (text) => oneLine(text, 1000));

  return [
    `## ${oneLine(task.title)}`,
    facts.map((fact) => `- ${fact}`).join('\n'),
    ...(findings.length > 0 ? [`Findings that were left open:\n\n${describeFindings(findings)}`] : []),
  ].join('\n\n');
}

type Filter = (text: string) => string;

/** How the task was checked and approved. What people and agents wrote goes through `prose`, and commands through `command`. */
export function factsAbout(task: PlanTask, prose: Filter, command: Filter = (text) => text): string[] {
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

  return [
    ...criteria.map((criterion) => `Criterion: ${prose(criterion)}`),
    `Checks: ${checks.map((check) => describeCheck({ ...check, command: command(check.command) })).join(', ') || 'none'}`,
    proof && `Proof: ${prose(proof.summary)}`,
    release?.text && prose(release.text),
    review && `Review by ${review.worker}: ${prose(review.summary)}`,
    approval && `Approved by ${prose(approval.by)}${approval.text === null ? '' : `: ${prose(approval.text)}`}`,
  ].flatMap((fact) => fact || []);
}

/** A pull request is read by later workers too. */
function describeCheck({ command, holdout }: Check): string {
  return holdout === undefined ? code(oneLine(command, 120)) : HELD_OUT_CHECK;
}
