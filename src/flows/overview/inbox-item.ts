import type { LongrunWaitState } from '../longrun/waiting.ts';
import type { PhaseWaitState } from '../phases/waiting.ts';
import type { AttentionItem, AttentionKind } from '../pipeline/views/attention.ts';
import type { AvailableAction } from './actions.ts';

/** One thing that waits for a person. */
export interface InboxItem {
  /** Identifies it from one listing to the next. */
  key: string;
  kind:
    | AttentionKind
    | 'takeover'
    | 'halted'
    | 'interrupted'
    | 'unverified'
    | 'stale'
    | 'unchecked'
    | 'findings'
    | 'race'
    | 'notification';
  /** For a flow: the state in which it waits. */
  state?: AttentionItem['state'] | PhaseWaitState | LongrunWaitState;
  project: string;
  title: string;
  /** May hold a worker's words: untrusted. */
  reason: string;
  /** The command that most often comes next. It works in any folder. */
  next: string | null;
  subject: { kind: 'task' | 'race'; ref: number } | { kind: 'plan-task'; id: string } | { kind: 'plan' } | null;
  /** What a person must read before deciding, such as the tasks of a draft. Untrusted. */
  details?: { title: string; text: string }[];
  /** That of its pull request. */
  url?: string | null;
  offers: AvailableAction[];
}
