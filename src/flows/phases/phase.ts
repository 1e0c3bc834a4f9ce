import type { Config } from '../../config/config.ts';
import { slugify } from '../../contract/draft.ts';
import { flawOfId } from '../../contract/names.ts';
import type { SupervisedGit } from '../../git/supervised-git.ts';
import type { Lock } from '../../ledger/locks.ts';
import type { TaskName } from '../../ledger/tasks.ts';
import { projectOf } from '../../project/identity.ts';
import { refusal, usageError } from '../../system/errors.ts';
import { sha256 } from '../../system/hash.ts';
import { oneLine, shellWord } from '../../system/text.ts';
import { lockFlow } from '../runtime/lock.ts';
import { draftState } from './drafts.ts';
import { findPlan, type PhasePlan, type Step } from './plan-files.ts';

/** The plan that a command names. A draft is not one until it has been approved. */
export function requirePlan(root: string, name: string): PhasePlan {
  const plan = findPlan(root, name);
  if (plan !== undefined) return plan;

  if (draftState(root, name) === 'unapproved') {
    const hint = `Once the user has approved it: agentctl phase approve ${shellWord(name)}`;
    throw refusal('PHASE_NOT_APPROVED', `The plan ${name} is only a draft.`, hint);
  }

  const branch = branchOf({ phase: oneLine(name) });
  const hint = `List the plans with \`agentctl phase status\`. One that has run may be only on its branch, ${branch}.`;
  throw usageError('PHASE_NOT_FOUND', `There is no phases/${oneLine(name)}/index.json in ${root}.`, hint);
}

/** Each step is a task. Its id holds the plan's name, since every plan has a step 1. */
export function taskOf({ root, dir }: Pick<PhasePlan, 'root' | 'dir'>, { step }: Pick<Step, 'step'>): TaskName {
  const phaseId = asId(dir);
  return { projectKey: projectOf(root).key, phaseId, taskId: `${phaseId}-step${asId(String(step))}` };
}

function asId(name: string): string {
  return flawOfId(name) === null && Buffer.byteLength(name) <= 64
    ? name
    : `${slugify(name)}-${sha256(name).slice(0, 6)}`;
}

export function branchOf({ phase }: Pick<PhasePlan, 'phase'>): string {
  return `feat-${phase.trim().replace(/\s+/g, '-')}`;
}

export function commitMessages({ phase }: PhasePlan, { step, name }: Step) {
  return {
    code: `feat(${oneLine(phase)}): step ${step} — ${oneLine(name)}`,
    bookkeeping: `chore(${oneLine(phase)}): step ${step} output`,
  };
}

export function gitOptions(root: string, config: Config, signal: AbortSignal | undefined): SupervisedGit {
  return { cwd: root, timeoutSeconds: config.phases.commitTimeoutSeconds, signal };
}

/** One command at a time changes a working tree's plans, since a running phase takes its branch. */
export function lockPhases(root: string): Lock {
  return lockFlow('phases', root, phaseBusy);
}

export function phaseBusy() {
  return refusal(
    'PHASE_BUSY',
    'A phase is already running in this work tree.',
    'Follow it with `agentctl phase status`.',
  );
}
