import fs from 'node:fs';
import { type Admission, checkSession, continuationOf, decideAdmission } from '../attempts/admission.ts';
import { historyOf, isSameHistory, loadHistory } from '../attempts/history.ts';
import { isExhausted, refuseRenamedTask } from '../attempts/renamed-task.ts';
import { attemptNumber, definingRun, isWorkspaceRun, type TaskHistory, taskStatusOf } from '../attempts/task-state.ts';
import { goalOf } from '../contract/goal.ts';
import type { RunPlan } from '../job/plan.ts';
import { transaction } from '../ledger/database.ts';
import { recordEvent } from '../ledger/events.ts';
import { rivalsOf } from '../ledger/goals.ts';
import { getRun, insertRun, joinQueue, type RunRecord, runsOfSession } from '../ledger/runs.ts';
import { ensureTask, findTask, tasksThatReachedCap } from '../ledger/tasks.ts';
import { rememberProject } from '../project/identity.ts';
import { pick } from '../system/collections.ts';
import { ifPresent } from '../system/files.ts';
import { packagePath } from '../system/package.ts';
import { NO_WORKER } from '../workers/worker.ts';
import { keepSandbox } from './sandbox.ts';
import { loadPlan, taskNameOf } from './stored-run.ts';

/** Checks a plan against its task's rules. Throws the refusal, or returns the plan with what the history adds to it. */
export function applyRules(asked: RunPlan, history: TaskHistory): RunPlan {
  const plan = keepSandbox(asked, history);
  const { contract, overrides, worker } = plan;
  // `accept` has found the task's own files and its tests unchanged, so there is no edit by the lead to judge.
  const hasLead = plan.flow === null && plan.recheck?.beforeAccepting === undefined;
  const firstRun = admissionOf(plan, history).checksLeadEdits && hasLead ? definingRun(history) : undefined;
  const takeover = firstRun === undefined ? null : pick(loadPlan(firstRun.id).contract, 'scope', 'outOfScope');
  if (plan.purpose !== 'work') return { ...plan, takeover };

  const continuation = continuationOf(history, contract.taskType, worker.name);
  refuseRenamedExhaustedTask(plan, history);
  checkSession(contract, history, continuation, contract.sessionId === null ? [] : runsOfSession(contract.sessionId));

  if (contract.timeoutSeconds !== null || continuation.timeoutSeconds === null) return { ...plan, takeover };

  const timeoutSeconds = overrides.timeoutSeconds ?? continuation.timeoutSeconds;
  return { ...plan, takeover, timeoutSeconds, sessionId: contract.sessionId ?? continuation.sessionId };
}

/** Records the run and puts it in the queue. Returns undefined if the task's history has changed since `checkedAgainst`. */
export function admit(plan: RunPlan, checkedAgainst: TaskHistory): RunRecord | undefined {
  const { contract, project } = plan;

  return transaction(() => {
    const history = historyOf(taskNameOf(plan));
    if (!isSameHistory(history, checkedAgainst)) return undefined;
    refuseRenamedExhaustedTask(plan, history);

    const admitted = admissionOf(plan, history);
    rememberProject(plan.workspace);
    const run = insertRun({
      id: plan.runId,
      taskRef: ensureTask(taskNameOf(plan), contract.title, project.root).ref,
      ...pick(contract, 'dispatchId', 'title', 'taskType'),
      ...pick(plan, 'workspace', 'timeoutSeconds', 'purpose'),
      ...pick(admitted, 'inTakeover', 'cycle'),
      worker: plan.worker.name,
      contractPath: contract.path,
      contractHash: contract.hash,
      checkCount: contract.checks.length,
      maxAttempts: plan.config.maxAttempts,
      attempt: plan.recheck === null ? attemptNumber(history, admitted) : getRun(plan.recheck.runId).attempt,
      attemptCounted: admitted.mayUseAttempt,
    });

    joinQueue({ holder: run.id, tree: plan.tree, shared: !isWorkspaceRun(run) });
    recordEvent('run:admitted', run, { runId: run.id });
    return run;
  });
}

function admissionOf({ contract: { taskType }, purpose, worker, recheck }: RunPlan, history: TaskHistory): Admission {
  const isByPerson = recheck?.editedBy !== undefined;
  return decideAdmission(history, { taskType, purpose, hasWorker: worker.kind !== NO_WORKER, isByPerson });
}

function refuseRenamedExhaustedTask({ contract, project, purpose, flow }: RunPlan, own: TaskHistory): void {
  // A task that a person has reopened is known to be wanted.
  if (contract.taskType !== 'implementation' || purpose !== 'work' || flow?.isVetted || taskStatusOf(own).cycle > 1)
    return;

  const task = findTask({ projectKey: project.key, ...pick(contract, 'phaseId', 'taskId') });
  const rivals = task === undefined ? [] : rivalsOf(task);
  for (const { ref } of tasksThatReachedCap(project.key).filter((other) => !rivals.includes(other.ref))) {
    const history = loadHistory(ref);
    if (history.name === own.name || !isExhausted(history)) continue;

    const contracts = history.runs
      .filter((run) => run.taskType === 'implementation' && run.purpose === 'work')
      .flatMap((run) => ifPresent(() => loadPlan(run.id).contract) ?? [])
      .map((earlier) => ({ ...earlier, body: goalOf(earlier) }));
    refuseRenamedTask({ ...contract, body: goalOf(contract) }, history.name, contracts, contractTemplates());
  }
}

function contractTemplates(): string[] {
  const folder = packagePath('templates', 'contracts');
  return fs.readdirSync(folder).map((name) => fs.readFileSync(`${folder}/${name}`, 'utf8'));
}
