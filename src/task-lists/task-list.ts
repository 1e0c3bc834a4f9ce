/** What every format's reader gives: the tasks of one list, in the order in which its own tool would do them. */
export interface TaskList {
  format: FormatName;
  /** A short name for the whole, such as the feature's folder. */
  name: string;
  /** The tag that was read, in Task Master. Keep it for the later `read` and `tick`: the current tag may change. */
  tag?: string;
  /** Finished ones too. */
  tasks: ListedTask[];
  /** The documents beside the list that a worker should read. Like every path here, they are absolute. */
  context: string[];
  notTaken: NotTaken[];
}

export const FORMAT_NAMES = ['spec-kit', 'kiro', 'openspec', 'task-master', 'backlog', 'ralph', 'beads'] as const;
export type FormatName = (typeof FORMAT_NAMES)[number];

/** One piece of work. A parent that only groups its subtasks is none, and its text goes into their `details`. */
export interface ListedTask {
  /** The list's own id, such as `T007` or `2.1`. Null if it has none. Lists repeat ids, and people renumber them. */
  id: string | null;
  /** The task's own words, on one line, without its box, id and marks. */
  title: string;
  /** Markdown: its sub-items and description, and the goal of the group that it is in. */
  details: string;
  criteria: string[];
  /** Files that its text names. They are a hint for the worker, and never its scope. */
  paths: string[];
  /** Positions in `tasks`, from the list's order, parallel marks and dependency fields. Finished tasks may be among them. */
  dependsOn: number[];
  /** `manual` needs a person. `on hold` is deferred or blocked, by its status or by a dependency that cannot be met. `dropped` will never be done. */
  state: 'open' | 'done' | 'optional' | 'manual' | 'on hold' | 'dropped';
  file: string;
  /** From 1. Null where the format has no lines to speak of. */
  line: number | null;
}

/** Something that looks like a task and was not read as one, or a task's dependency that was not followed. */
export interface NotTaken {
  file: string;
  line: number | null;
  text: string;
  /** Such as "It is a checkpoint, not work." */
  reason: string;
}

export interface ListFormat {
  name: FormatName;
  /** The lists of this format that the path stands for: a list's file, its folder, or a folder above, up to a project's root. */
  find(path: string): string[];
  /** What to read when the user names this format and `find` gives nothing, because the list looks like another. */
  findForced?(path: string): string[];
  /** Reads one of the paths that `find` gave. `tag` chooses one of the lists in a Task Master file. */
  read(list: string, tag?: string): TaskList;
  /**
   * Set where `tick` edits no file, but runs the format's own program on its database. Such a tick is made in the real
   * project after the work has landed, never in a temporary checkout, and leaves nothing to commit.
   */
  ticksWithProgram?: string;
  /**
   * Marks tasks as done, and the parents that they finish. It changes no other byte. The tasks are those of a `read` of
   * the list as it is now.
   */
  tick(list: string, tasks: ListedTask[], tag?: string): Promise<void>;
}
