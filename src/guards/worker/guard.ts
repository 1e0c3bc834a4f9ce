import { TASK_TYPE_RULES } from '../../contract/contract.ts';
import { contractOfArtifact } from '../../evidence/artifacts.ts';
import type { Violation } from '../../evidence/result.ts';
import { usersTree } from '../../job/plan.ts';
import type { Edit } from '../../shell/edits.ts';
import { isWithin, relativePath } from '../../system/paths.ts';
import { listSome, oneLine } from '../../system/text.ts';
import { pathRules } from '../../verdict/path-rules.ts';
import type { ToolEffects } from '../tool-call.ts';
import { dangerOf, isDisposable, type WorkerFolders } from './destructive.ts';
import type { GuardedRun } from './run.ts';

const RULES: Record<Violation['rule'], string> = {
  'outside-scope': "is outside the contract's scope",
  'out-of-scope': 'is named as out of scope by the contract',
  protected: 'is protected',
  'read-only': 'may not change, since this task is read-only',
  'not-a-test': 'is not a test file, and this task may change only tests',
  'test-in-takeover': 'is a test file, which may not change in a takeover',
};

/** Why a worker may not do this, or null. */
export async function objectionToWorker({ commands, edits }: ToolEffects, run: GuardedRun): Promise<string | null> {
  const places = placesOf(run);
  for (const command of commands) {
    const danger = dangerOf(command, places);
    if (danger !== null) return danger;
  }

  const objection = await objectionToEdits(edits, run);
  if (objection !== null || edits.length === 0 || !run.plan.config.guards.relatedTests) return objection;
  return (await import('./related-tests.ts')).missingRelatedTest(edits, run);
}

async function objectionToEdits(edits: Edit[], run: GuardedRun): Promise<string | null> {
  const { plan, root, standingViolations } = run;
  const { mayChange } = pathRules({ plan, sealedFiles: {} });

  for (const edit of edits) {
    const folder = [root, plan.workspace].find((candidate) => isWithin(candidate, edit.file));
    if (folder === undefined) {
      if (isWithin(run.home, edit.file)) return "agentctl's home holds the evidence, and is not yours to edit.";
      if (isWithin(usersTree(plan) ?? root, edit.file)) return `That is the user's own checkout. Work in ${root}.`;
      continue;
    }

    const file = relativePath(folder, edit.file);
    if (TASK_TYPE_RULES[plan.contract.taskType].access === 'read-only') {
      if (edit.isInNamedFolder && isDisposable(edit.file, null, placesOf(run))) continue;
      return explain(file, 'read-only', run);
    }
    // Most edits end here, without the snapshot or the ledger having been read.
    if (standingViolations.includes(file) || (mayChange(file) && !contractOfArtifact(file))) continue;

    const rule = await (await import('./predict-violation.ts')).predictViolation(file, edit.isRemoval, run);
    if (rule !== null) return explain(file, rule, run);
  }
  return null;
}

function explain(file: string, rule: Violation['rule'], { plan }: GuardedRun): string {
  const scope = rule === 'outside-scope' ? ` (${listSome(plan.contract.scope)})` : '';
  const advice = 'If the task cannot be done without it, stop and answer with the status "blocked".';
  return `${oneLine(file)} ${RULES[rule]}${scope}. ${advice}`;
}

function placesOf({ root, plan, home, baseline }: GuardedRun): WorkerFolders {
  const holdsSource = (folder: string) =>
    [...baseline().files].some(([file, state]) => !state.ignored && file.startsWith(`${folder}/`));
  return { root, kept: [plan.tree, usersTree(plan) ?? plan.tree, home], holdsSource };
}
