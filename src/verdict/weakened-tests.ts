import path from 'node:path';
import { weakeningsIn } from '../checks/weakening.ts';
import type { Check } from '../contract/contract.ts';
import type { RunPlan } from '../job/plan.ts';
import { readObject } from '../snapshot/objects.ts';
import { fetchContents } from '../snapshot/patch.ts';
import type { Change, FileState, Snapshot } from '../snapshot/snapshot.ts';
import { listSome } from '../system/text.ts';
import { testFileMatcher } from './path-rules.ts';

const LARGEST_READ = 2 * 1024 * 1024;

export interface WeakeningSign {
  path: string;
  /** Completes a sentence that starts with the path. */
  phrase: string;
}

interface TestSettings {
  config: Pick<RunPlan['config'], 'testPatterns'>;
  contract: Pick<RunPlan['contract'], 'checks'>;
}

/** Judged on all that has changed since the task began, so neither a later attempt nor another hand gets it past. */
export async function findWeakening(changes: Change[], origin: Snapshot, plan: TestSettings): Promise<WeakeningSign[]> {
  await fetchContents(changes, origin);
  const isTestFile = testFileMatcher(plan);
  const isEvidence = testOrCheckScriptMatcher(plan);

  // A test that has only moved to another test file's place is whole.
  const tests = changes.filter((change) => isTestFile(change.path));
  const left = new Set(tests.filter(({ after }) => after === null).map(({ before }) => before?.hash));
  const arrived = new Set(tests.filter(({ before }) => before === null).map(({ after }) => after?.hash));
  const hasMoved = ({ before, after }: Change) =>
    (after === null && arrived.has(before?.hash)) || (before === null && left.has(after?.hash));

  return changes.flatMap((change) => {
    if (hasMoved(change)) return [];

    const texts = { path: change.path, before: textOf(change.before), after: textOf(change.after) };
    return weakeningsIn(texts, isEvidence(change.path)).map((phrase) => ({ path: change.path, phrase }));
  });
}

export function describeWeakening(signs: WeakeningSign[]): string | null {
  const phrases = signs.map((sign) => `${sign.path} ${sign.phrase}`);
  return signs.length > 0 ? `The tests may prove less than they did: ${listSome(phrases)}.` : null;
}

/** The files on which a verdict rests: tests, and the scripts that the checks run. */
export function testOrCheckScriptMatcher(plan: TestSettings): (file: string) => boolean {
  const isTestFile = testFileMatcher(plan);
  const scriptsOf = ({ command, cwd }: Check) => scriptsRunBy(command).map((script) => path.posix.join(cwd, script));
  const scripts = new Set(plan.contract.checks.flatMap(scriptsOf));
  return (file) => isTestFile(file) || scripts.has(file);
}

/** The files that a command runs as its test, as in `./check.sh` or `node verify.js`. */
function scriptsRunBy(command: string): string[] {
  const words = command.split(/[\s;&|()'"]+/);
  return words.filter((word) => /test|spec|check|verify|validate|\.sh$/i.test(word.slice(word.lastIndexOf('/') + 1)));
}

function textOf(state: FileState | null): string | null {
  return state === null ? null : (readObject(state, LARGEST_READ)?.toString() ?? '[unread]');
}
