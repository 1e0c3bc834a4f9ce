import type { Snapshot } from '../snapshot/snapshot.ts';
import type { Warning } from '../system/errors.ts';

/** A folder in which a worker or a check runs. Code that is handed one does not ask which kind it is. */
export interface Checkout {
  readonly root: string;
  /** The variables that programs in it need, on top of those that they inherit. */
  environment(inherited: Readonly<Record<string, string | undefined>>): Record<string, string>;
  /** Makes a command that names the original by its path name this folder instead. */
  relocate(text: string): string;
}

/** The checkout of a run's worker. */
export interface WorkerCheckout extends Checkout {
  /** Whether what happens in it happens in the workspace. If not, it is a copy. */
  readonly isWorkspace: boolean;
  /** The user's own work tree, if the run's workspace is a worktree of it. */
  readonly repository: string | null;
  /** Makes a copy afresh, from the files of a snapshot that `isWanted` allows. The workspace has its files already. */
  fill(snapshot: Snapshot, isWanted?: (file: string) => boolean): void;
  /** For after the worker: which of its edits will be thrown away, and which files it could not see. */
  warnings(): Warning[];
  /** Brings a copy back to how it was filled. In the workspace the edits are the work, and stay. */
  discardEdits(): void;
  /** For the end of the run: removes a copy, and returns a warning if it cannot. The workspace stays. */
  close(): Warning[];
}

/* The four kinds, as `openCheckout` takes them. Each is plain JSON, so that it can be part of a job. Paths are absolute. */

/** The user's own workspace. */
export interface SharedSpec {
  kind: 'shared';
  folder: string;
}

/** A git worktree in the home, which outlives a run. */
export interface WorktreeSpec {
  kind: 'worktree';
  folder: string;
  /** The worktree's root, if `folder` lies below it. */
  tree?: string;
  /** The root of the user's own work tree. */
  repository: string;
}

/** A copy of the project's files for a worker to read. Edits to it are thrown away. */
export interface ReadOnlySpec {
  kind: 'read-only';
  /** Whatever is there is replaced. */
  folder: string;
  /** Where the conversation that is being resumed began. Some agents can resume only in that folder. */
  preferredFolder?: string | undefined;
}

/** A copy with dependencies that no worker has touched, for checks alone. */
export interface CleanSpec {
  kind: 'clean';
  /** This checkout's alone. */
  folder: string;
  /** What it is a copy of, and the path from the working tree's root to that. */
  of: Pick<Snapshot, 'workspace' | 'prefix'>;
}

export type WorkerCheckoutSpec = SharedSpec | WorktreeSpec | ReadOnlySpec;
