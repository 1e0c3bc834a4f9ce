import type { WithAlteredFlag } from '../../../flows/overview/seals.ts';
import type { RunSummary } from '../../../runs/status.ts';

export type Tone = 'good' | 'bad' | 'warn' | 'busy' | 'plain';

const WORDS_BY_TONE: [Tone, string][] = [
  ['good', 'SUCCESS merged delivered accepted completed done passed intact confirmed'],
  ['bad', 'FAILED TIMEOUT ERROR failed error halted altered missing unreadable unconfirmed critical high conflict'],
  ['bad', 'merge_conflict merge_incomplete qa_failed unverified'],
  ['warn', 'review_passed escalated paused takeover limit interrupted partial medium approval escalation question'],
  ['warn', 'obstacle qa stranded draft landing pull-request notification'],
  ['busy', 'RUNNING running executing re_executing qa_refining qa_testing reviewing merging in_progress'],
];
const TONES = new Map(WORDS_BY_TONE.flatMap(([tone, words]) => words.split(' ').map((word) => [word, tone])));

export const toneOf = (word: string): Tone => TONES.get(word) ?? 'plain';

/** States keep the names that the command line gives them. The word carries the meaning, and the colour repeats it. */
export function Badge({ word, tone = toneOf(word) }: { word: string; tone?: Tone | undefined }) {
  return <span class={`badge ${tone}`}>{word}</span>;
}

export function RunBadge({ run: { status, errorCode, deliverable, isAltered } }: { run: WithAlteredFlag<RunSummary> }) {
  if (isAltered) return <Badge word="result altered" tone="bad" />;

  const tone = errorCode === 'NEEDS_INPUT' || (errorCode !== null && deliverable) ? 'warn' : toneOf(status);
  return <Badge word={errorCode === null ? status : `${status} · ${errorCode}`} tone={tone} />;
}
