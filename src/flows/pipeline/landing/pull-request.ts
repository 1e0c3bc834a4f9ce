import { describeFindings } from '../../../evidence/describe.ts';
import type { Plan, PlanBranch } from '../../../ledger/pipeline/plans.ts';
import type { PlanTask } from '../../../ledger/pipeline/task.ts';
import { notesOf } from '../../../ledger/pipeline/tasks.ts';
import { writeAtomically } from '../../../system/files.ts';
import { homePath } from '../../../system/home.ts';
import { oneLine, plural } from '../../../system/text.ts';
import { mergedTasksOf } from '../plan-branch.ts';
import { reviewOf } from '../views/task.ts';

/** Writes the description of a pull request for the plan's branch, and returns its path. */
export function writePullRequest(plan: Plan, branch: PlanBranch): string {
  const tasks = mergedTasksOf(branch);
  const file = homePath('pipeline', `${plan.id}-${branch.projectId}.md`);
  const opening = `Merges \`${branch.name}\` into \`${branch.base}\`: ${plural(tasks.length, 'task')}.`;

  writeAtomically(file, `${[`# ${oneLine(plan.title)}`, opening, ...tasks.map(describeTask)].join('\n\n')}\n`);
  return file;
}

function describeTask(task: PlanTask): string {
  const { criteria, checks } = task.spec;
  const review = reviewOf(task);
  const approval = notesOf(task.id).findLast(({ action }) => action === 'approve');

  const facts = [
    ...criteria.map((criterion) => `Criterion: ${oneLine(criterion, 500)}`),
    `Checks: ${checks.map(({ command }) => `\`${oneLine(command, 120)}\``).join(', ') || 'none'}`,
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
