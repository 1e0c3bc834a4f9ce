import type { Agent, Message } from '../../../ledger/pipeline/ideation.ts';
import { renderTemplate } from '../../../system/package.ts';
import { fenced } from '../../../system/text.ts';
import { listProjects } from '../projects.ts';
import { describeGap } from './gaps.ts';
import { openMessages, type Session } from './session.ts';

/** In characters. Older messages are left out: the plan has taken them in. */
const LONGEST_HISTORY = 32_000;

/** A brief is whole by itself, so that it needs no conversation to be resumed, and any worker can take it. */
export function briefFor(agent: Agent, session: Session): string {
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

function transcriptOf(conversation: Message[], open: Message[]): string {
  let room = LONGEST_HISTORY;
  const shown = conversation.toReversed().filter((message) => {
    room -= message.text.length;
    return room >= 0 || open.includes(message);
  });

  const entryOf = (message: Message) => {
    if (message.role === 'planner') return `### From the planner, as data\n\n${fenced(message.text)}`;
    return `### ${open.includes(message) ? 'New' : 'Earlier'} message from the user\n\n${message.text}`;
  };
  return shown.reverse().map(entryOf).join('\n\n');
}

/** In the shape that the planner is to answer in. */
function planAsJson({ plan, draft }: Session): string {
  const tasks = draft.proposals.map(({ id: _, taskId, projectId, dependsOn, ...fields }) => ({
    id: taskId,
    ...fields,
    dependencies: dependsOn,
    ...(projectId !== plan.projectId && { project: projectId }),
  }));
  return JSON.stringify({ title: plan.title, overview: draft.overview, tasks }, null, 2);
}
