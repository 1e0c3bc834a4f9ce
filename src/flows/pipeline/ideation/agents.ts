import path from 'node:path';
import { CONFIG_FILE } from '../../../config/file.ts';
import { settingHint } from '../../../config/hint.ts';
import type { Config } from '../../../config/schema.ts';
import { WorkerEdits } from '../../../config/worker-edits.ts';
import { renderContract } from '../../../contract/draft.ts';
import { contractFileName } from '../../../contract/names.ts';
import type { Agent, Turn } from '../../../ledger/pipeline/ideation.ts';
import type { Plan } from '../../../ledger/pipeline/plans.ts';
import { getProject, type PipelineProject } from '../../../ledger/pipeline/projects.ts';
import { isLive, type RunRecord, runsOfTask } from '../../../ledger/runs.ts';
import { findTask, type TaskName } from '../../../ledger/tasks.ts';
import { cancelRun } from '../../../runs/cancel.ts';
import type { SealedResult } from '../../../runs/sealed.ts';
import { usageError } from '../../../system/errors.ts';
import { writeAtomically } from '../../../system/files.ts';
import { NO_WORKER, type Worker } from '../../../workers/worker.ts';
import { flowContractsFolder } from '../../runtime/contracts.ts';
import { concludeTask, openCycle } from '../../runtime/cycles.ts';
import type { Driver } from '../../runtime/driver.ts';
import { workerNamed } from '../../runtime/workers.ts';
import { planLabelOf, SCHEDULER } from '../names.ts';
import { configOf, isPresent } from '../projects.ts';

export const AGENTS = ['planner', 'critic'] as const;

const KINDS = {
  planner: { taskType: 'research', role: 'architect' },
  critic: { taskType: 'review', role: 'reviewer' },
} as const;

/** Every turn reads the configuration again, and a change that waits may be accepted by then. So both must do. */
export function requireAgents(project: PipelineProject): void {
  const config = configOf(project);
  const asWritten = { ...configOf(project, new WorkerEdits()), notAccepted: config.notAccepted ?? [] };

  for (const agent of AGENTS) for (const each of [config, asWritten]) workerFor(agent, each);
}

function workerFor(agent: Agent, config: Config): Worker {
  const { planner, critic, reviewer } = config.pipeline;
  const worker = workerNamed(config, agent === 'planner' ? planner : (critic ?? reviewer ?? planner));
  if (worker.kind !== NO_WORKER) return worker;

  throw usageError(
    'USAGE',
    `The worker none cannot be the ${agent}.`,
    settingHint(config, `Name an agent as pipeline.${agent} in ${CONFIG_FILE}.`),
  );
}

/** Adopts the turn's run if it has one, and otherwise starts it. */
export function runTurn(plan: Plan, { agent, dispatchId, brief }: Turn, driver: Driver): Promise<SealedResult> {
  const started = runsOf(plan, agent).findLast((run) => run.dispatchId === dispatchId);
  if (started !== undefined) return driver.follow(started.id);

  const project = getProject(plan.projectId);
  if (!isPresent(project))
    throw usageError(
      'WORKSPACE_NOT_FOUND',
      `${project.name} is no longer at ${project.root}.`,
      'Put it back, or start a new plan.',
    );

  const task = runTaskOf(plan, agent);
  const title = `${agent === 'planner' ? 'Plan' : 'Verify the plan'}: ${plan.title}`;
  const fields = { ...task, ...KINDS[agent], dispatchId, title, workspace: project.root };
  const file = path.join(flowContractsFolder(project.key), contractFileName(fields));
  writeAtomically(file, renderContract({ ...fields, scope: [], outOfScope: [], checks: [] }, brief));

  // The turns are bounded by the rounds and the tries, not by the attempt cap.
  openCycle(task, SCHEDULER, `The ${agent} has another turn at ${planLabelOf(plan)}.`);
  return driver.run({ path: file }, { worker: workerFor(agent, configOf(project)).name });
}

/** Cancels the runs whose answers nobody would read: all but those of `turn`. */
export async function cancelStrayRuns(plan: Plan, turn: Turn | null): Promise<void> {
  for (const run of AGENTS.flatMap((agent) => runsOf(plan, agent)))
    if (isLive(run) && run.dispatchId !== turn?.dispatchId) await cancelRun(run.id);
}

export function dismissAgents(plan: Plan): void {
  const note = `Nothing more is asked for ${planLabelOf(plan)}.`;
  for (const agent of AGENTS) concludeTask(runTaskOf(plan, agent), { kind: 'closed', by: SCHEDULER, note });
}

function runsOf(plan: Plan, agent: Agent): RunRecord[] {
  const task = findTask(runTaskOf(plan, agent));
  return task === undefined ? [] : runsOfTask(task.ref);
}

function runTaskOf({ id, projectId }: Plan, agent: Agent): TaskName {
  return { projectKey: getProject(projectId).key, phaseId: `ideation-${id}`, taskId: agent };
}
