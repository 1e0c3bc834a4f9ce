import path from 'node:path';
import { Redactor } from '../../../evidence/redact.ts';
import { collectSecrets } from '../../../evidence/secrets.ts';
import type { Excerpt } from '../../../ledger/pipeline/conflicts.ts';
import { getProject } from '../../../ledger/pipeline/projects.ts';
import type { PlanTask } from '../../../ledger/pipeline/tasks.ts';
import { worktreeOf } from '../worktree/folder.ts';

const LONGEST_LINE = 300;

/** The first lines, short enough to be stored with a task. */
export function excerptOf(lines: string[], most: number): Excerpt {
  const shorten = (line: string) => (line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE)}…` : line);
  return { lines: lines.slice(0, most).map(shorten), omitted: Math.max(0, lines.length - most) };
}

/** For the content of the task's files. */
export function redactorFor(task: PlanTask): Redactor {
  const envFiles = [getProject(task.projectId).root, worktreeOf(task)].map((tree) => path.join(tree, '.env'));
  return new Redactor(collectSecrets([process.env], envFiles));
}
