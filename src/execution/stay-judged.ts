import path from 'node:path';
import { RULE_FILE } from '../snapshot/ignore-rules.ts';
import { findSnapshot, loadSnapshot } from '../snapshot/manifests.ts';
import { HOOKS, type Snapshot } from '../snapshot/snapshot.ts';
import type { Background } from './job.ts';

/**
 * The files that were judged when a task began, and that a worker may since have hidden: by adding an ignore rule, or by
 * untracking a file that a rule matches. If no run has changed a rule, a new one is the user's, and may hide an untracked file.
 */
export function filesThatStayJudged(background: Background): string[] {
  if (background.origin === null) return [];

  const origin = loadSnapshot(background.origin.snapshot);
  const { files, repositories } = origin;
  const judged = files.keys().filter((file) => !files.get(file)?.ignored && !file.startsWith(`${HOOKS}/`));
  const knowsTrackedFiles = repositories.every(({ unmatched }) => unmatched !== undefined);
  if (!knowsTrackedFiles || mayHaveChangedRules(background, origin)) return judged;

  const entries = repositories.flatMap(({ staged, unmatched = [] }) => [...staged, ...unmatched]);
  const trackedWithEdits = new Set(entries.map(([file]) => file));
  return judged.filter((file) => files.get(file)?.committed || trackedWithEdits.has(file));
}

/** A rule file that is itself ignored is in no run's changes, so any new text in one counts as a run's. */
function mayHaveChangedRules({ timeline, lastSeen }: Background, origin: Snapshot): boolean {
  const last = lastSeen && findSnapshot(lastSeen.snapshot);
  if (!last || timeline.some((change) => path.posix.basename(change.path) === RULE_FILE)) return true;

  const atFirst = new Map(origin.lens.ruleFiles);
  const isJudged = (file: string) => last.files.get(file) !== undefined && !last.files.get(file)?.ignored;
  return last.lens.ruleFiles.some(([file, text]) => !isJudged(file) && atFirst.get(file) !== text);
}
