import { actOnPlanTask, addNote, closePlan } from '../../flows/pipeline/actions/intervene.ts';
import { landingOfferOf } from '../../flows/pipeline/actions/request-landing.ts';
import {
  type ActionRequest,
  type PlanTaskAction,
  personAtTerminal,
  resolutionRequest,
} from '../../flows/pipeline/actions/rules.ts';
import { planNamed, taskFrom } from '../../flows/pipeline/find.ts';
import { labelOf, planLabelOf } from '../../flows/pipeline/names.ts';
import { isScheduled } from '../../flows/pipeline/scheduler-lock.ts';
import { hasEndedUnmerged } from '../../flows/pipeline/states.ts';
import { summarizePlan, summarizeTask } from '../../flows/pipeline/views/status.ts';
import { getPlan } from '../../ledger/pipeline/plans.ts';
import type { CommonInput } from '../define.ts';
import { present, tell, warn } from '../output.ts';

type Input = CommonInput & { reason?: string; note?: string; by?: string };
type ActionInput = Input & { task: string; text?: string; feedback?: string; resolution?: string; force?: boolean };

const actorOf = ({ by, reason, note: remark }: Input) => personAtTerminal(reason ?? remark, by);

export function taskAction(action: PlanTaskAction) {
  return async (input: ActionInput): Promise<void> => {
    const { resolution, text, feedback, force, json } = input;
    const task = taskFrom(process.cwd(), input.task);
    const request: ActionRequest = action === 'resolve' ? resolutionRequest(task, resolution) : { action };
    const words = [request.text, text, feedback].filter(Boolean).join('\n');
    const moved = await actOnPlanTask(task, { ...request, text: words, force }, actorOf(input));

    present(json, { success: true, ...summarizeTask(moved) }, () => `${labelOf(moved)} is now ${moved.status}.`);
    const goesOn = !hasEndedUnmerged(moved) && moved.status !== 'paused';
    if (!json && goesOn && !isScheduled(moved.projectId)) tell('Go on with: agentctl pipeline run');
    if (!json && landingOfferOf(getPlan(moved.planId)) === 'partial')
      tell(`Land the plan's merged tasks with: agentctl pipeline land ${moved.planId}`);
  };
}

export function note(input: Input & { task: string; text: string }): void {
  const task = taskFrom(process.cwd(), input.task);
  addNote(task, input.text, actorOf(input));
  present(input.json, { success: true, ...summarizeTask(task) }, () => `Noted on ${labelOf(task)}.`);
}

export async function close(input: Input & { plan: string }): Promise<void> {
  const { plan, warnings } = await closePlan(planNamed(input.plan), actorOf(input));
  warn(warnings);
  present(input.json, { ...summarizePlan(plan), warnings }, () => `${planLabelOf(plan)} is closed.`);
}
