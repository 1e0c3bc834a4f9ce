import { needOf } from '../../flows/pipeline/ideation/attention.ts';
import { describeGap } from '../../flows/pipeline/ideation/gaps.ts';
import { publishVerification } from '../../flows/pipeline/ideation/published.ts';
import { nextAgent, openMessages, type Session } from '../../flows/pipeline/ideation/session.ts';
import { labelOf, planLabelOf } from '../../flows/pipeline/names.ts';
import type { Scheduled } from '../../flows/pipeline/plans/schedule.ts';
import type { Proposal } from '../../ledger/pipeline/ideation.ts';
import { getProject } from '../../ledger/pipeline/projects.ts';
import { formatDuration } from '../../system/clock.ts';
import { oneLine, plural, printable } from '../../system/text.ts';
import { labelled, PASS, style, wrapped } from './style.ts';

const LONGEST_TEXT = 4000;

export function draftView(session: Session): string {
  const { plan, draft } = session;
  const [need, agent] = [needOf(session), nextAgent(session)];
  const busy = agent && `The ${agent} is at work.`;

  const heading = labelled([
    ['Goal', wrapped(draft.goal)],
    ['Overview', wrapped(draft.overview, LONGEST_TEXT)],
  ]);
  const standing = labelled([
    ['Verification', draft.version > 0 && wrapped(verificationText(session))],
    ['Gaps', draft.verification.gaps.flatMap((gap) => wrapped(describeGap(gap), LONGEST_TEXT))],
    [
      'Not taken in',
      openMessages(session).flatMap((message) => (message === session.messages[0] ? [] : wrapped(message.text))),
    ],
    ['Status', wrapped(need?.detail ?? busy ?? `The plan is ${plan.state}.`, LONGEST_TEXT)],
    ['Run', need?.why === 'failure' && draft.failure?.runId && `agentctl await ${draft.failure.runId}`],
    ['Next', need && style.bold(need.next)],
  ]);

  const proposals = draft.proposals.map((proposal) => proposalView(proposal, session));
  return [`${style.bold(planLabelOf(plan))}\n${heading}`, ...proposals, standing].join('\n\n');
}

export function acceptedView({ plan, tasks }: Scheduled): string {
  const rows = labelled([
    ...tasks.map((task): [string, string] => [task.status, `${task.taskId}: ${labelOf(task)}`]),
    ['Next', plan.state === 'open' && style.bold('agentctl pipeline run')],
  ]);
  return `${PASS} ${style.bold(`${planLabelOf(plan)} is ${plan.state}, with ${plural(tasks.length, 'task')}`)}\n${rows}`;
}

function proposalView(proposal: Proposal, { plan, draft }: Session): string {
  const nameOf = ({ taskId, title }: Proposal) => `${taskId} (${oneLine(title)})`;
  const rows = labelled([
    ['Project', proposal.projectId !== plan.projectId && oneLine(getProject(proposal.projectId).name)],
    ['Description', wrapped(proposal.description, LONGEST_TEXT)],
    ['After', draft.proposals.filter(({ taskId }) => proposal.dependsOn.includes(taskId)).map(nameOf)],
    ['Scope', printable(proposal.scope.join(', ')) || 'the whole project'],
    ['Steps', proposal.steps.flatMap((step, index) => wrapped(`${index + 1}. ${step}`, LONGEST_TEXT))],
    ['Criteria', proposal.criteria.flatMap((criterion) => wrapped(`- ${criterion}`, LONGEST_TEXT))],
    // Never shortened: accepting the plan runs them.
    ['Checks', proposal.checks.flatMap((check) => printable(check).split('\n'))],
  ]);
  return `${style.bold(nameOf(proposal))}\n${rows}`;
}

function verificationText(session: Session): string {
  const { status, round, max_rounds, unsettled_since, skipped } = publishVerification(session);
  if (skipped !== null) return `skipped by ${skipped.by}: ${skipped.reason}`;

  const wait = unsettled_since && formatDuration(Math.max(0, Date.now() - Date.parse(unsettled_since)));
  const since = wait === null ? '' : `, unsettled since ${unsettled_since} (${wait})`;
  return `${status} (version ${session.draft.version}, ${round} of at most ${max_rounds} rounds)${since}`;
}
