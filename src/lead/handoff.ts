import { loadHistory } from '../attempts/history.ts';
import { standingOf } from '../attempts/task-state.ts';
import type { NextStep } from '../evidence/result.ts';
import type { RunRecord } from '../ledger/runs.ts';
import { findRun } from '../runs/find.ts';
import { readSealedResult, type SealedResult } from '../runs/sealed.ts';
import { shellWord } from '../system/text.ts';
import { type HandoffSections, handoffSections, handoffText } from './handoff-text.ts';

export interface Handoff
  extends Pick<SealedResult, 'runId' | 'status' | 'deliverable' | 'resultArtifact' | 'resultHash'> {
  sections: HandoffSections;
  text: string;
}

/** A run's conclusions for whoever goes on from it, once its sealed files have been verified. */
export async function handoffOf(name: string): Promise<Handoff> {
  const run = await findRun(name);
  const result = readSealedResult(run);
  const { runId, status, deliverable, resultArtifact, resultHash } = result;
  const sections = handoffSections(result, whatIsLeft(run, result));

  return { runId, status, deliverable, resultArtifact, resultHash, sections, text: handoffText(sections) };
}

/** The sealed next step holds only until the task moves on. */
function whatIsLeft(run: RunRecord, { next }: SealedResult): string | null {
  const history = loadHistory(run.taskRef);
  const { state } = standingOf(history);
  if (state === 'accepted' || state === 'closed') return null;

  const isLatest = history.runs.at(-1)?.id === run.id;
  if (!isLatest) return `The task has later runs: agentctl task show ${shellWord(history.name)}`;
  return `${ADVICE[next.action]}: ${next.command}`;
}

const ADVICE: Record<NextStep['action'], string> = {
  deliver: 'Review the work, then',
  retry: 'Try again',
  takeover: 'Take the task over',
  answer: "Answer the worker's question",
  wait: 'Wait for the provider, then',
  'fix-setup': 'Fix the set-up, then',
  halt: 'Stop, and tell the user',
};
