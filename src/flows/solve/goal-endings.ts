import type { GoalNames } from '../../attempts/races.ts';
import { AgentctlError, EXIT } from '../../system/errors.ts';
import { shellWord } from '../../system/text.ts';
import { type CommitOptions, commitFlagsOf } from '../../tasks/commit-target.ts';
import { ALREADY_FULFILLED, describeFulfilled } from '../runtime/decisions.ts';
import type { SolveEnding } from './endings.ts';

/* The endings of solve speak to a lead, of runs and contracts. Somebody who typed a goal knows only its name. */

export interface GoalOfTask extends GoalNames {
  /** Where `run` was asked to put the work. */
  asked: CommitOptions;
}

export const resumeCommand = (name: string): string => `agentctl run --resume ${shellWord(name)}`;

export function endingForGoal(ending: SolveEnding, { name, task, asked }: GoalOfTask): SolveEnding {
  const { outcome, result, next } = ending;
  const word = shellWord(task);
  const goOn = (note: string) => `agentctl continue ${word} "<${note}>"`;

  if (outcome === 'deliverable') {
    const message = `The work is ready, and none of it is in your files yet. Read it with \`agentctl diff ${word}\`.`;
    return {
      ...ending,
      message: result?.worktree ? message : 'The work is in your files.',
      next: `agentctl accept ${word} ${commitFlagsOf(asked)}`,
    };
  }
  if (outcome === 'limit') return { ...ending, next: `${resumeCommand(name)} ${largerBudget(ending)}` };
  if (outcome === 'accepted' && ending.report !== undefined) return { ...ending, message: whereItWent(ending) };
  if (outcome === 'takeover') {
    const byHand = `To mend it yourself, edit in the folder that \`agentctl path ${word}\` prints, and then: \`agentctl takeover ${word} --check\`.`;
    return {
      ...ending,
      message: `TAKEOVER_REQUIRED: The worker has used its attempts. ${byHand}`,
      next: goOn('what to try'),
    };
  }
  if (outcome === 'exhausted' || outcome === 'halted') return { ...ending, next: goOn('what to try') };
  if (result === null) return ending;

  if (ending.message.startsWith(ALREADY_FULFILLED)) {
    const commands = { countAsDone: `agentctl task close ${word}`, goOn: goOn('what is missing') };
    return { ...ending, message: `${ALREADY_FULFILLED}: ${describeFulfilled(result.runId, commands)}` };
  }
  if (result.workerError?.code === 'NEEDS_INPUT') return { ...ending, next: goOn('your answer') };
  if (outcome === 'failed') return { ...ending, next: resumeCommand(name) };
  const isForNote = next?.startsWith(`agentctl accept ${result.runId} --note`);
  return isForNote ? { ...ending, next: `agentctl accept ${word} --note "<why>" ${commitFlagsOf(asked)}` } : ending;
}

function whereItWent({ commit, branch, pullRequest }: SolveEnding): string {
  if (!commit) return 'The work is accepted. It is in your files, and nothing is committed.';
  return `Committed ${commit.slice(0, 12)} on ${branch}.${pullRequest ? ` The pull request: ${pullRequest.url}` : ''}`;
}

const largerBudget = ({ message }: SolveEnding) =>
  message.includes('tokens') ? '--max-tokens <n>' : '--max-cost <usd>';

/** For Ctrl-C. */
export function goalInterrupted(name: string): AgentctlError {
  const hint = [`To follow it to its end: ${resumeCommand(name)}`, `To cancel it: agentctl cancel ${shellWord(name)}`];
  const message = 'Stopped following. A run that has begun goes on, and no further one is started.';
  return new AgentctlError(EXIT.stillRunning, 'FLOW_INTERRUPTED', message, hint.join('\n'));
}

export const isInterruption = (error: unknown): boolean =>
  error instanceof AgentctlError && error.code === 'FLOW_INTERRUPTED';
