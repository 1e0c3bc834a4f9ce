import { personAtTerminal } from '../../flows/pipeline/actions/rules.ts';
import { acceptPlan } from '../../flows/pipeline/ideation/accept.ts';
import { describeGap } from '../../flows/pipeline/ideation/answers.ts';
import {
  type DraftPlanState,
  draftNeedOf,
  latestDraft,
  nextAgent,
  openMessages,
  sessionNamed,
} from '../../flows/pipeline/ideation/draft-state.ts';
import { publishPlan, publishStatus, publishVerification } from '../../flows/pipeline/ideation/json-output.ts';
import { logOf, runIdeationLoop, wakeIdeationLoop, workOnDraft } from '../../flows/pipeline/ideation/loop.ts';
import * as requests from '../../flows/pipeline/ideation/requests.ts';
import { labelOf, planLabelOf } from '../../flows/pipeline/names.ts';
import type { ScheduledTasks } from '../../flows/pipeline/plans/schedule.ts';
import { projectAt, registerProject } from '../../flows/pipeline/projects.ts';
import type { Proposal } from '../../ledger/pipeline/ideation.ts';
import type { Plan } from '../../ledger/pipeline/plans.ts';
import { getProject } from '../../ledger/pipeline/projects.ts';
import { refuseIfNested } from '../../runs/nesting.ts';
import { formatDuration } from '../../system/clock.ts';
import { pick } from '../../system/collections.ts';
import { EXIT, type ExitCode, usageError } from '../../system/errors.ts';
import { oneLine, plural, printable } from '../../system/text.ts';
import type { CommonInput } from '../define.ts';
import { present, tell, warn } from '../output.ts';
import { STOP_SIGNALS } from '../signals.ts';
import { labelled, PASS, printableLines, style, wrapped } from '../views/style.ts';
import { observeFlow, presentDetached } from '../waiting.ts';

const LONGEST_TEXT = 4000;

interface Input extends CommonInput {
  id?: string;
  text?: string;
  plan?: string;
  idempotencyKey?: string;
  detach?: boolean;
  skip?: boolean;
  reason?: string;
}

const idOrLatest = (id: string | undefined) => id ?? latestDraft(projectAt(process.cwd()).id).id;

export function ideate(input: Input): Promise<ExitCode> {
  return runPlanning(input.plan === undefined ? start(input) : followUp(input.plan, input), input);
}

export async function plan({ id, json }: Input): Promise<void> {
  presentDraft(await requests.inspectSession(idOrLatest(id)), json);
}

export async function verify(input: Input): Promise<ExitCode> {
  const { id, skip, reason } = input;
  if (!skip && reason !== undefined)
    throw usageError('USAGE', '--reason goes with --skip.', 'Add --skip, or leave it out.');

  if (!skip) return runPlanning(requests.triggerVerification(idOrLatest(id)), input);

  const session = await requests.inspectSession(idOrLatest(id));
  return runPlanning(requests.skipVerification(session.plan.id, personAtTerminal(reason)), input);
}

export async function accept({ id, json }: Input): Promise<void> {
  const scheduled = await acceptPlan(idOrLatest(id), personAtTerminal());
  const { plan: accepted, warnings } = scheduled;
  const tasks = scheduled.tasks.map((task) => pick(task, 'id', 'taskId', 'title', 'status', 'projectId'));

  warn(warnings);
  present(json, { plan: accepted, tasks, warnings }, () => acceptedView(scheduled));
}

export async function loop({ id }: CommonInput & { id: string }): Promise<void> {
  await observeFlow((observer) => runIdeationLoop(sessionNamed(id).plan.id, observer), { signals: STOP_SIGNALS });
}

function start({ text, idempotencyKey }: Input): Plan {
  refuseIfNested('start a plan');
  const hint = 'Give one, or name a draft with --plan: agentctl pipeline ideate "<goal>"';
  if (text === undefined) throw usageError('USAGE', 'There is no goal.', hint);

  return requests.startIdeation(registerProject(process.cwd()), text, personAtTerminal(), idempotencyKey).plan;
}

function followUp(name: string, { text, idempotencyKey }: Input): Plan {
  if (idempotencyKey !== undefined)
    throw usageError('USAGE', '--idempotency-key is for a new plan.', 'Leave out either it or --plan.');
  if (text === undefined) return requests.retryFailedAgent(name);

  const sent = requests.sendMessage(name, text, personAtTerminal());
  if (sent.queued) tell('The planner is at work, so the message is queued.');
  return sent.plan;
}

/** Has the planner and the critic work on the draft, here or in the background, and shows where that leaves it. */
async function runPlanning(draft: Plan, { detach, json }: Input): Promise<ExitCode> {
  const [id, label] = [draft.id, planLabelOf(draft)];
  tell(label);
  const session = await (detach
    ? wakeIdeationLoop(id)
    : observeFlow((observer) => workOnDraft(id, observer), { signals: STOP_SIGNALS }));

  const { loopPid: pid } = session.draft;
  if (detach && pid !== null) {
    const commands = { show: `agentctl pipeline plan ${id}`, wait: `agentctl pipeline ideate --plan ${id}` };
    presentDetached(json, `planning of ${label}`, { ...publishStatus(session), pid, log: logOf(id), commands });
    return EXIT.ok;
  }

  presentDraft(session, json);
  return draftNeedOf(session)?.why === 'ready' || session.draft.acceptance !== null ? EXIT.ok : EXIT.decision;
}

function presentDraft(session: DraftPlanState, json: boolean | undefined): void {
  present(json, { ...publishPlan(session), next: draftNeedOf(session)?.next ?? null }, () => draftView(session));
}

function draftView(session: DraftPlanState): string {
  const { plan, draft } = session;
  const [need, agent] = [draftNeedOf(session), nextAgent(session)];
  const busy = agent && `The ${agent} is at work.`;
  const laterMessages = openMessages(session).filter((message) => message !== session.messages[0]);

  const heading = labelled([
    ['Goal', wrapped(draft.goal)],
    ['Overview', wrapped(draft.overview, LONGEST_TEXT)],
  ]);
  const status = labelled([
    ['Verification', draft.version > 0 && wrapped(verificationText(session))],
    ['Gaps', draft.verification.gaps.flatMap((gap) => wrapped(describeGap(gap), LONGEST_TEXT))],
    ['Not taken in', laterMessages.flatMap(({ text }) => wrapped(text))],
    ['Status', wrapped(need?.detail ?? busy ?? `The plan is ${plan.state}.`, LONGEST_TEXT)],
    ['Run', need?.why === 'failure' && draft.failure?.runId && `agentctl await ${draft.failure.runId}`],
    ['Next', need && style.bold(need.next)],
  ]);

  const proposals = draft.proposals.map((proposal) => proposalView(proposal, session));
  return [`${style.bold(planLabelOf(plan))}\n${heading}`, ...proposals, status].join('\n\n');
}

function acceptedView({ plan, tasks }: ScheduledTasks): string {
  const rows = labelled([
    ...tasks.map((task): [string, string] => [task.status, `${task.taskId}: ${labelOf(task)}`]),
    ['Next', plan.state === 'open' && style.bold('agentctl pipeline run')],
  ]);
  return `${PASS} ${style.bold(`${planLabelOf(plan)} is ${plan.state}, with ${plural(tasks.length, 'task')}`)}\n${rows}`;
}

function proposalView(proposal: Proposal, { plan, draft }: DraftPlanState): string {
  const nameOf = ({ taskId, title }: Proposal) => `${taskId} (${oneLine(title)})`;
  const rows = labelled([
    ['Project', proposal.projectId !== plan.projectId && oneLine(getProject(proposal.projectId).name)],
    ['Description', wrapped(proposal.description, LONGEST_TEXT)],
    ['After', draft.proposals.filter(({ taskId }) => proposal.dependsOn.includes(taskId)).map(nameOf)],
    ['Scope', printable(proposal.scope.join(', ')) || 'the whole project'],
    ['Steps', proposal.steps.flatMap((step, index) => wrapped(`${index + 1}. ${step}`, LONGEST_TEXT))],
    ['Criteria', proposal.criteria.flatMap((criterion) => wrapped(`- ${criterion}`, LONGEST_TEXT))],
    // Never shortened: accepting the plan runs them.
    ['Checks', proposal.checks.flatMap(printableLines)],
  ]);
  return `${style.bold(nameOf(proposal))}\n${rows}`;
}

function verificationText(session: DraftPlanState): string {
  const { status, round, max_rounds, unsettled_since, skipped } = publishVerification(session);
  if (skipped !== null) return `skipped by ${skipped.by}: ${skipped.reason}`;

  const wait = unsettled_since && formatDuration(Math.max(0, Date.now() - Date.parse(unsettled_since)));
  const since = wait === null ? '' : `, unsettled since ${unsettled_since} (${wait})`;
  return `${status} (version ${session.draft.version}, ${round} of at most ${max_rounds} rounds)${since}`;
}
