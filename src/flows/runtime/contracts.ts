import type { Contract } from '../../contract/contract.ts';
import { type ContractFields, renderContract } from '../../contract/draft.ts';
import type { TaskName } from '../../ledger/tasks.ts';
import { writeNextContract } from '../../project/new-contract.ts';
import { sha256 } from '../../system/hash.ts';
import { homePath } from '../../system/home.ts';
import { renderTemplate } from '../../system/package.ts';
import { fenced, oneLine } from '../../system/text.ts';

export type FlowContractFields = Omit<ContractFields, 'phaseId' | 'taskId' | 'dispatchId'>;

/** Where the contracts that flows write for a project live: in the home, out of every worker's way. */
export function flowContractsFolder(projectKey: string): string {
  return homePath('contracts', sha256(projectKey).slice(0, 16));
}

/** Writes a task's next contract, under a dispatch id that it has not used. */
export function writeFlowContract(task: TaskName, fields: FlowContractFields, body: string): Contract {
  return writeNextContract(flowContractsFolder(task.projectKey), task, (dispatchId) =>
    renderContract({ ...task, ...fields, dispatchId }, body),
  );
}

/** The body of a contract for a review against the checklist. */
export function reviewBody(title: string, goal: string): string {
  const checklist = renderTemplate('skill/review-checklist.md').trim();
  return renderTemplate('follow-ups/review.md', { title: oneLine(title), goal: fenced(goal, 'markdown'), checklist });
}
