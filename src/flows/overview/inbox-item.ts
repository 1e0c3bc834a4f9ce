import type { AttentionKind } from '../pipeline/views/attention.ts';
import type { AvailableAction } from './actions.ts';

/** One thing that waits for a person. */
export interface InboxItem {
  /** Identifies it from one listing to the next. */
  key: string;
  kind:
    | AttentionKind
    | 'takeover'
    | 'halted'
    | 'unverified'
    | 'stale'
    | 'unchecked'
    | 'findings'
    | 'race'
    | 'notification';
  project: string;
  title: string;
  /** May hold a worker's words: untrusted. */
  reason: string;
  /** The command that most often comes next. */
  next: string | null;
  subject: { kind: 'task' | 'race'; ref: number } | { kind: 'plan-task'; id: string } | { kind: 'plan' } | null;
  offers: AvailableAction[];
}
