import path from 'node:path';
import { isTaskWorktree } from '../../flows/pipeline/worktree/place.ts';
import type { OpenTask } from './open-tasks.ts';

/** What the lead is to do instead of each thing that it is denied, and for how long. */
export interface Advice {
  source: string;
  test: string;
  check: string;
  git: string;
  until: string;
}

export function adviceFor({ name, tree }: OpenTask): Advice {
  // A task's worktree is named after its id in the pipeline.
  return isTaskWorktree(tree) ? inPipeline(path.basename(tree)) : forPlainRuns(name);
}

function forPlainRuns(name: string): Advice {
  return {
    source: 'except in a takeover: use `agentctl retry` with a --note.',
    test: 'dispatch a testing contract.',
    check: 'dispatch a validation contract.',
    git: '`agentctl undo <run>` takes a run back.',
    until: `This holds until the task ${name} is accepted or closed.`,
  };
}

function inPipeline(id: string): Advice {
  const askForChanges = `at its review, use \`agentctl pipeline request-changes ${id} "<what to change>"\`.`;

  return {
    source: `not the lead's: ${askForChanges}`,
    test: askForChanges,
    check: `the pipeline runs the checks, and \`agentctl pipeline show ${id}\` lists those runs.`,
    git: `The pipeline commits it, and \`agentctl pipeline cancel ${id}\` gives it up.`,
    until: `This holds until task-${id} is merged or has ended.`,
  };
}
