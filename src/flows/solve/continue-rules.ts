import { type TaskHistory, taskStatusOf } from '../../attempts/task-state.ts';
import { isReadOnly } from '../../contract/contract.ts';
import { type FlowSettings, hasOwnWorktree } from '../../job/plan.ts';
import type { RunRecord } from '../../ledger/runs.ts';
import { acceptedRun } from '../../runs/run-of-task.ts';
import { loadPlan, observationsOf } from '../../runs/stored-run.ts';
import { appliedChangeOf } from '../../runs/worktree/applied.ts';
import { refusal } from '../../system/errors.ts';
import { shellWord } from '../../system/text.ts';

/** The run whose contract a follow-up builds on. Throws if the task cannot be continued. */
export function runToContinue(history: TaskHistory): RunRecord {
  const name = shellWord(history.name);
  const work = history.runs.filter(({ purpose }) => purpose === 'work');
  const run =
    work.findLast(({ taskType }) => taskType === 'implementation') ??
    work.findLast(({ taskType }) => !isReadOnly(taskType)) ??
    work.at(-1);
  if (run === undefined)
    throw refusal('WRONG_STATE', `The task ${name} has had no run yet.`, 'Repeat the command that began it.');

  const { flow } = loadPlan(run.id);
  if (flow) {
    const message = `The task ${name} belongs to a plan or a long run, which decides on its runs.`;
    throw refusal('OWNED_BY_FLOW', message, `Give your note to that: ${commandOfFlow(flow, run)}`);
  }
  if (taskStatusOf(history).state === 'closed') {
    const hint = `To take it up again, first: agentctl task reopen ${name} --reason "<why>"`;
    throw refusal('TASK_CLOSED', `The task ${name} has been closed.`, hint);
  }

  const accepted = acceptedRun(history);
  if (accepted !== undefined && isOnlyOnBranch(accepted)) {
    const message = `The task ${name} was accepted onto a branch, so its change is not in the workspace to go on from.`;
    throw refusal('TASK_CLOSED', message, 'Check that branch out, and start a task there: agentctl run "<note>"');
  }
  return run;
}

function isOnlyOnBranch({ id }: RunRecord): boolean {
  return hasOwnWorktree(loadPlan(id)) && observationsOf(id).taskFiles.length > 0 && appliedChangeOf(id) === undefined;
}

function commandOfFlow({ stateFiles }: FlowSettings, { phaseId, taskId }: RunRecord): string {
  if (stateFiles === undefined) {
    const task = shellWord(taskId.replace(/\.(merge|setup)$/, ''));
    return `agentctl pipeline note ${task} "<note>", or \`pipeline answer\` or \`pipeline request-changes\` if it waits for you.`;
  }
  return 'notebook' in stateFiles
    ? 'agentctl longrun run --note "<note>"'
    : `agentctl phase retry ${shellWord(stateFiles.entry.file.split('/').at(-2) ?? phaseId)} --note "<note>"`;
}
