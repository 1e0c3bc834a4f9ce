import { personAtTerminal } from '../../flows/pipeline/actor.ts';
import { acceptPlan } from '../../flows/pipeline/ideation/accept.ts';
import { needOf } from '../../flows/pipeline/ideation/attention.ts';
import { inspectSession } from '../../flows/pipeline/ideation/inspect.ts';
import { attend, logOf, runLoop, wake } from '../../flows/pipeline/ideation/loop.ts';
import { publishPlan, publishStatus } from '../../flows/pipeline/ideation/published.ts';
import {
  sendMessage,
  skipVerification,
  startIdeation,
  triggerVerification,
  tryAgain,
} from '../../flows/pipeline/ideation/requests.ts';
import { latestDraft, type Session, sessionNamed } from '../../flows/pipeline/ideation/session.ts';
import { planLabelOf } from '../../flows/pipeline/names.ts';
import { projectAt, registerProject } from '../../flows/pipeline/projects.ts';
import type { Plan } from '../../ledger/pipeline/plans.ts';
import { refuseIfNested } from '../../runs/nesting.ts';
import { EXIT, type ExitCode, usageError } from '../../system/errors.ts';
import type { CommonInput } from '../define.ts';
import { present, tell, warn } from '../output.ts';
import { STOP_SIGNALS } from '../signals.ts';
import { detachedView } from '../views/detached.ts';
import { acceptedView, draftView } from '../views/ideation.ts';
import { observeFlow } from '../waiting.ts';

interface Input extends CommonInput {
  id?: string;
  text?: string;
  plan?: string;
  idempotencyKey?: string;
  detach?: boolean;
  skip?: boolean;
  reason?: string;
}

const orLatest = (id: string | undefined) => id ?? latestDraft(projectAt(process.cwd()).id).id;

export function ideate(input: Input): Promise<ExitCode> {
  return seeThrough(input.plan === undefined ? start(input) : followUp(input.plan, input), input);
}

export async function plan({ id, json }: Input): Promise<ExitCode> {
  show(await inspectSession(orLatest(id)), json);
  return EXIT.ok;
}

export async function verify(input: Input): Promise<ExitCode> {
  const { id, skip, reason } = input;
  if (!skip && reason !== undefined)
    throw usageError('USAGE', '--reason goes with --skip.', 'Add --skip, or leave it out.');

  if (!skip) return seeThrough(triggerVerification(orLatest(id)), input);

  const session = await inspectSession(orLatest(id));
  return seeThrough(skipVerification(session.plan.id, personAtTerminal(reason)), input);
}

export async function accept({ id, json }: Input): Promise<ExitCode> {
  const scheduled = await acceptPlan(orLatest(id), personAtTerminal());
  const { plan: accepted, warnings } = scheduled;
  const tasks = scheduled.tasks.map(({ id, taskId, title, status, projectId }) => ({
    id,
    taskId,
    title,
    status,
    projectId,
  }));

  warn(warnings);
  present(json, { plan: accepted, tasks, warnings }, () => acceptedView(scheduled));
  return EXIT.ok;
}

export async function loop({ id = '' }: Input): Promise<ExitCode> {
  await observeFlow((observer) => runLoop(sessionNamed(id).plan.id, observer), STOP_SIGNALS);
  return EXIT.ok;
}

function start({ text, idempotencyKey }: Input): Plan {
  refuseIfNested('start a plan');
  if (text === undefined)
    throw usageError(
      'USAGE',
      'There is no goal.',
      'Give one, or name a draft with --plan: agentctl pipeline ideate "<goal>"',
    );

  return startIdeation(registerProject(process.cwd()), text, personAtTerminal(), idempotencyKey).plan;
}

function followUp(name: string, { text, idempotencyKey }: Input): Plan {
  if (idempotencyKey !== undefined)
    throw usageError('USAGE', '--idempotency-key is for a new plan.', 'Leave out either it or --plan.');
  if (text === undefined) return tryAgain(name);

  const sent = sendMessage(name, text, personAtTerminal());
  if (sent.queued) tell('The planner is at work, so the message is queued.');
  return sent.plan;
}

async function seeThrough(draft: Plan, { detach, json }: Input): Promise<ExitCode> {
  tell(planLabelOf(draft));
  const session = await (detach ? wake(draft.id) : observeFlow((observer) => attend(draft.id, observer), STOP_SIGNALS));

  const { loopPid: pid } = session.draft;
  if (detach && pid !== null) {
    const commands = {
      show: `agentctl pipeline plan ${draft.id}`,
      wait: `agentctl pipeline ideate --plan ${draft.id}`,
    };
    const detached = { ...publishStatus(session), pid, log: logOf(draft.id), commands };
    present(json, detached, () => detachedView(`planning of ${planLabelOf(draft)}`, detached));
    return EXIT.ok;
  }

  show(session, json);
  return needOf(session)?.why === 'ready' || session.draft.acceptance !== null ? EXIT.ok : EXIT.decision;
}

function show(session: Session, json: boolean | undefined): void {
  present(json, { ...publishPlan(session), next: needOf(session)?.next ?? null }, () => draftView(session));
}
