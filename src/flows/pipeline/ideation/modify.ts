import { type Proposal, updateDraft } from '../../../ledger/pipeline/ideation.ts';
import { refuseIfNested } from '../../../runs/nesting.ts';
import { usageError } from '../../../system/errors.ts';
import { oneLine } from '../../../system/text.ts';
import type { Actor } from '../actor.ts';
import { emit } from '../events.ts';
import { listProjects } from '../projects.ts';
import { notYetError } from './attention.ts';
import { projectIdOf, proposalProblems } from './proposals.ts';
import { proposalNamed, withDraft } from './requests.ts';
import { withoutSecrets } from './secrets.ts';
import { type IdeationSession, nextAgent, openMessages, resetVerification } from './session.ts';

/** A dependency is a proposal's id or its `taskId`, and a project its id or its name. */
type ProposalChanges = { [Field in Exclude<keyof Proposal, 'id' | 'taskId'>]?: Proposal[Field] | undefined };

/** Makes a new version of the plan, which is verified afresh. The critic's work on the old one is dropped. */
export function modifyProposal(
  id: string,
  changes: ProposalChanges,
  actor: Actor,
): { planId: string; proposal: Proposal } {
  refuseIfNested('change a proposal');
  if (Object.values(changes).every((value) => value === undefined))
    throw usageError('USAGE', 'No change was given.', 'Name at least one field, with its new value.');

  return withDraft(proposalNamed(id).planId, (session) => {
    const { plan, draft } = session;
    // The planner's answer to a message would overwrite the edit.
    if (openMessages(session).length > 0 && nextAgent(session) !== null) throw notYetError(session, 'edited');

    const { proposal: before } = proposalNamed(id);
    const proposal = withChanges(before, changes, session);
    if (JSON.stringify(proposal) === JSON.stringify(before)) return { planId: plan.id, proposal };

    const proposals = draft.proposals.map((other) => (other.id === id ? proposal : other));
    const problems = proposalProblems(proposals, listProjects());
    if (problems.length > 0)
      throw usageError('PROPOSAL_INVALID', problems.join(' '), 'Nothing was changed. Correct that, and repeat it.');

    const version = draft.version + 1;
    const isPlannerNext = openMessages(session).length > 0 || draft.question !== null;
    updateDraft(plan.id, {
      proposals,
      version,
      verification: resetVerification(draft),
      turn: null,
      rejected: null,
      ...(!isPlannerNext && { due: 'critic', failure: null }),
    });
    emit('ideation:proposals_ready', { plan }, { proposal_count: proposals.length, version, by: actor.by });
    return { planId: plan.id, proposal };
  });
}

function withChanges(before: Proposal, changes: ProposalChanges, { plan, draft }: IdeationSession): Proposal {
  const { title, projectId, dependsOn } = changes;
  const taskIdOf = (name: string) => draft.proposals.find(({ id }) => id === name)?.taskId ?? name;

  return {
    ...before,
    title: title === undefined ? before.title : oneLine(withoutSecrets(title, plan.projectId)),
    description: changes.description ?? before.description,
    scope: changes.scope ?? before.scope,
    steps: changes.steps?.map((step) => withoutSecrets(step, plan.projectId)) ?? before.steps,
    criteria: changes.criteria ?? before.criteria,
    checks: changes.checks ?? before.checks,
    projectId: projectId === undefined ? before.projectId : projectIdOf(projectId, listProjects()),
    dependsOn: dependsOn === undefined ? before.dependsOn : [...new Set(dependsOn.map(taskIdOf))],
  };
}
