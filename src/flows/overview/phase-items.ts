import fs from 'node:fs';
import path from 'node:path';
import { findRunById } from '../../ledger/runs.ts';
import { forAnyFolder } from '../../system/any-folder.ts';
import { decodeText } from '../../system/decode.ts';
import { draftFolder, planFilesIn } from '../phases/drafts.ts';
import { isPhaseRunning } from '../phases/last-run.ts';
import { type ListedPhase, listPhases } from '../phases/status.ts';
import { type PhaseWaiting, type PhaseWaitState, phaseWaiting, waitingDrafts } from '../phases/waiting.ts';
import { workingRootOf } from '../phases/worktree/record.ts';
import type { AvailableAction } from './actions.ts';
import type { InboxItem } from './inbox-item.ts';
import type { NamedProject } from './sources.ts';
import { PHASE_WAYS } from './ways-on.ts';

const KINDS: Record<PhaseWaitState, InboxItem['kind']> = {
  draft: 'draft',
  blocked: 'question',
  fulfilled: 'question',
  held: 'approval',
  failed: 'halted',
  'unknown-status': 'question',
  reopened: 'paused',
  obstacle: 'obstacle',
  budget: 'budget',
  interrupted: 'interrupted',
};

/** What a project's phases and their drafts need from a person. */
export async function phaseItems(project: NamedProject): Promise<InboxItem[]> {
  const { root } = project;
  const stopped = (await listPhases(root)).map((phase) => {
    return { dir: phase.dir, title: 'phase' in phase ? phase.phase : phase.dir, waiting: phaseWaiting(root, phase) };
  });
  const drafts = waitingDrafts(root).map((draft) => ({ ...draft, title: draft.dir }));

  return [...stopped, ...drafts].flatMap(({ dir, title, waiting }) =>
    waiting === null || waiting.isDismissed ? [] : phaseItem(project, dir, title, waiting),
  );
}

function phaseItem({ key, root, name }: NamedProject, dir: string, title: string, waiting: PhaseWaiting): InboxItem {
  const { state, step } = waiting;
  const { reason, next } = forAnyFolder(waiting, { root, workTree: workingRootOf(root, dir) });
  const held = state === 'held' ? findRunById(step?.runId ?? '') : undefined;

  return {
    key: `${state === 'draft' ? 'draft' : 'phase'}:${key}:${dir}`,
    kind: KINDS[state],
    state,
    project: name,
    title: step === null ? title : `${title}, step ${step.step}: ${step.name}`,
    reason,
    next,
    subject: held ? { kind: 'task', ref: held.taskRef } : state === 'draft' ? null : { kind: 'plan' },
    details: state === 'draft' ? draftFiles(draftFolder(root, dir)) : [],
    offers: actionsAt(key, dir, waiting),
  };
}

/** A phase that nobody has started waits for no one, but can be run. */
export function actionsOnPhase({ key, root }: NamedProject, phase: ListedPhase): AvailableAction[] {
  const waiting = phaseWaiting(root, phase);
  if (waiting !== null) return actionsAt(key, phase.dir, waiting);

  const mayRun = phase.status === 'pending' && phase.steps.length > 0 && !isPhaseRunning(root, phase.dir);
  return mayRun ? [{ on: 'phase', action: 'run', projectKey: key, dir: phase.dir, version: 'pending' }] : [];
}

export function actionsAt(projectKey: string, dir: string, waiting: PhaseWaiting): AvailableAction[] {
  const { state, version, isDismissed } = waiting;
  const ways = PHASE_WAYS[state].filter((action) => action !== 'close' || !isDismissed);
  return ways.map((action) => ({ on: 'phase', action, projectKey, dir, version }));
}

function draftFiles(folder: string): NonNullable<InboxItem['details']> {
  return planFilesIn(folder)
    .filter((file) => file.endsWith('.md'))
    .map((file) => ({ title: file, text: decodeText(fs.readFileSync(path.join(folder, file)), file) }));
}
