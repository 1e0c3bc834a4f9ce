/* A merge conflict, as it is stored in a task's progress. An older release stored none of the optional fields. */

export interface Conflict {
  ours: string;
  theirs: string;
  /** The merge as git left it, markers and all: what a resolution is compared with. */
  marked: string;
  files: string[];
  sides?: FileSides[];
  /** For a freshness conflict, where the task goes once it is resolved. */
  resume: 'ready' | 'pending_review' | null;
  resolution: string | null;
  /** Null if the resolution changes only the conflicting hunks. */
  outside?: OutsideChanges | null;
  /** Somebody has decided to keep the resolution, with its changes outside the hunks. */
  isKept?: boolean;
}

export interface OutsideChanges {
  /** A commit of the resolution without them. */
  without: string;
  files: string[];
  summary: string;
  /** Of the diff from `without` to the resolution. */
  excerpt: Excerpt;
}

/** The first lines of an untrusted text, without secrets and with hidden characters as escapes. */
export interface Excerpt {
  lines: string[];
  omitted: number;
}

export interface FileSides {
  path: string;
  ours: ConflictSide;
  theirs: ConflictSide;
  /** `line` counts in the file as git's merge left it. */
  hunks: { line: number; ours: Excerpt; theirs: Excerpt }[];
  omittedHunks: number;
}

export interface ConflictSide {
  name: string;
  /** Such as `deleted it`. */
  change: string;
  /** The plan's other tasks that changed the file on this side, and the commits that are no task's. */
  tasks: { id: string; taskId: string; title: string }[];
  commits: Excerpt;
}
