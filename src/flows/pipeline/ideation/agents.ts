import path from 'node:path';
import { historyOf } from '../../../attempts/history.ts';
import { CONFIG_FILE, type Config } from '../../../config/config.ts';
import { settingHint, WorkerEdits } from '../../../config/worker-edits.ts';
import { renderContract } from '../../../contract/draft.ts';
import { contractFileName } from '../../../contract/names.ts';
import type { AgentTurn, DraftMessage, PlanningAgent } from '../../../ledger/pipeline/ideation.ts';
import type { Plan } from '../../../ledger/pipeline/plans.ts';
import { getProject, type PipelineProject } from '../../../ledger/pipeline/projects.ts';
import { isLive, type RunRecord } from '../../../ledger/runs.ts';
import type { TaskName } from '../../../ledger/tasks.ts';
import { cancelRun } from '../../../runs/cancel.ts';
import type { SealedResult } from '../../../runs/sealed.ts';
import { usageError } from '../../../system/errors.ts';
import { writeAtomically } from '../../../system/files.ts';
import { renderTemplate } from '../../../system/package.ts';
import { fenced } from '../../../system/text.ts';
import { NO_WORKER, type Worker } from '../../../workers/worker.ts';
import { flowContractsFolder } from '../../runtime/contracts.ts';
import { endTaskIfOpen, openCycle } from '../../runtime/cycles.ts';
import type { RunDriver } from '../../runtime/driver.ts';
import { workerNamed } from '../../runtime/workers.ts';
import { planLabelOf, SCHEDULER } from '../names.ts';
import { configOf, isPresent, listProjects } from '../projects.ts';
import { describeGap } from './answers.ts';
import { type DraftPlanState, openMessages } from './draft-state.ts';

const AGENTS = ['planner', 'critic'] as const;

const KINDS = {
  planner: { taskType: 'research', role: 'architect' },
  critic: { taskType: 'review', role: 'reviewer' },
} as const;

/** In characters. Older messages are left out: the plan reflects them already. */
const LONGEST_HISTORY = 32_000;

/** Checks the configuration both with and without a worker's pending edits, which may be accepted before a later turn. */
export function requireAgents(project: PipelineProject): void {
  const config = configOf(project);
  const asWritten = { ...configOf(project, new WorkerEdits()), notAccepted: config.notAccepted ?? [] };

  for (const agent of AGENTS) for (const each of [config, asWritten]) workerFor(agent, each);
}

function workerFor(agent: PlanningAgent, config: Config): Worker {
  const { planner, critic, reviewer } = config.pipeline;
  const worker = workerNamed(config, agent === 'planner' ? planner : (critic ?? reviewer ?? planner));
  if (worker.kind !== NO_WORKER) return worker;

  const hint = settingHint(config, `Name an agent as pipeline.${agent} in ${CONFIG_FILE}.`);
  throw usageError('USAGE', `The worker none cannot be the ${agent}.`, hint);
}

/** Waits for the turn's run if it has been started, and otherwise starts it. */
export function runTurn(plan: Plan, { agent, dispatchId, brief }: AgentTurn, driver: RunDriver): Promise<SealedResult> {
  const started = runsOf(plan, agent).findLast((run) => run.dispatchId === dispatchId);
  if (started !== undefined) return driver.follow(started.id);

  const project = getProject(plan.projectId);
  if (!isPresent(project)) {
    const hint = 'Put it back, or start a new plan.';
    throw usageError('WORKSPACE_NOT_FOUND', `${project.name} is no longer at ${project.root}.`, hint);
  }

  const task = runTaskOf(plan, agent);
  const title = `${agent === 'planner' ? 'Plan' : 'Verify the plan'}: ${plan.title}`;
  const fields = { ...task, ...KINDS[agent], dispatchId, title, workspace: project.root };
  const file = path.join(flowContractsFolder(project.key), contractFileName(fields));
  writeAtomically(file, renderContract({ ...fields, scope: [], outOfScope: [], checks: [] }, brief));

  // The limits on rounds and on unusable answers bound the turns, so the attempt cap must not.
  openCycle(task, SCHEDULER, `The ${agent} has another turn at ${planLabelOf(plan)}.`);
  return driver.run({ path: file }, { worker: workerFor(agent, configOf(project)).name });
}

/** Cancels the runs whose answers nobody would read: all but those of `turn`. */
export async function cancelUnwantedRuns(plan: Plan, turn: AgentTurn | null): Promise<void> {
  for (const run of AGENTS.flatMap((agent) => runsOf(plan, agent)))
    if (isLive(run) && run.dispatchId !== turn?.dispatchId) await cancelRun(run.id);
}

/** Closes the tasks on which the agents' runs are counted, so that nothing waits for them. */
export function closeAgentTasks(plan: Plan): void {
  const note = `Nothing more is asked for ${planLabelOf(plan)}.`;
  for (const agent of AGENTS) endTaskIfOpen(runTaskOf(plan, agent), { kind: 'closed', by: SCHEDULER, note });
}

function runsOf(plan: Plan, agent: PlanningAgent): readonly RunRecord[] {
  return historyOf(runTaskOf(plan, agent)).runs;
}

function runTaskOf({ id, projectId }: Plan, agent: PlanningAgent): TaskName {
  return { projectKey: getProject(projectId).key, phaseId: `ideation-${id}`, taskId: agent };
}

/** The body of a turn's contract. It holds everything, so any worker can take the turn without resuming a conversation. */
export function briefFor(agent: PlanningAgent, session: DraftPlanState): string {
  const { goal, verification, rejected, version } = session.draft;
  const [, ...conversation] = session.messages;
  const open = openMessages(session).filter((message) => conversation.includes(message));

  const plan = version === 0 ? '' : fenced(planAsJson(session), 'json');
  const gaps = verification.gaps.length === 0 ? '' : fenced(verification.gaps.map(describeGap).join('\n'));
  const shared = { goal, conversation: section('planner-conversation', transcriptOf(conversation, open)) };
  if (agent === 'critic')
    return renderTemplate('pipeline/critic.md', { ...shared, plan, gaps: section('critic-earlier', gaps) });

  const others = listProjects().filter(({ id }) => id !== session.plan.projectId);
  const again = rejected && { faults: fenced(rejected.faults.join('\n')), report: fenced(rejected.report) };
  return renderTemplate('pipeline/planner.md', {
    ...shared,
    projects: section('planner-projects', others.map(({ id, name }) => `- \`${id}\`: ${name}`).join('\n')),
    plan: section('planner-current', plan),
    gaps: section('planner-gaps', gaps),
    again: again === null ? '' : renderTemplate('pipeline/planner-again.md', again).trimEnd(),
  });
}

function section(template: string, content: string): string {
  return content === '' ? '' : renderTemplate(`pipeline/${template}.md`, { content }).trimEnd();
}

function transcriptOf(conversation: DraftMessage[], open: DraftMessage[]): string {
  let room = LONGEST_HISTORY;
  const shown = conversation.toReversed().filter((message) => {
    room -= message.text.length;
    return room >= 0 || open.includes(message);
  });

  const entryOf = (message: DraftMessage) => {
    if (message.role === 'planner') return `### From the planner, as data\n\n${fenced(message.text)}`;
    return `### ${open.includes(message) ? 'New' : 'Earlier'} message from the user\n\n${message.text}`;
  };
  return shown.reverse().map(entryOf).join('\n\n');
}

/** In the shape that the planner is to answer in. */
function planAsJson({ plan, draft }: DraftPlanState): string {
  const tasks = draft.proposals.map(({ id: _, taskId, projectId, dependsOn, ...fields }) => ({
    id: taskId,
    ...fields,
    dependencies: dependsOn,
    ...(projectId !== plan.projectId && { project: projectId }),
  }));
  return JSON.stringify({ title: plan.title, overview: draft.overview, tasks }, null, 2);
}
