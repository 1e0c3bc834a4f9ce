import { TASK_TYPE_TRAITS } from '../contract/contract.ts';
import { compileScope, pathMatcher } from '../contract/scope.ts';
import { DEFAULT_TEST_PATTERNS } from '../contract/test-files.ts';
import type { Violation } from '../evidence/result.ts';
import type { RunPlan } from '../runs/plan.ts';

export type RuleFinder = (path: string) => Violation['rule'] | null;

const isUsualTest = pathMatcher(DEFAULT_TEST_PATTERNS);

export function testFileMatcher({ config }: Pick<RunPlan, 'config'>): (path: string) => boolean {
  const isOwnTest = pathMatcher(config.testPatterns);
  return (path) => isUsualTest(path) || isOwnTest(path);
}

/** Which rule a change to a path would break, if any. */
export function ruleFinder(plan: RunPlan, isProtected: (path: string) => boolean): RuleFinder {
  const { mayChange } = TASK_TYPE_TRAITS[plan.contract.taskType];
  const scope = compileScope(plan.contract);
  const isTest = testFileMatcher(plan);
  const stateFiles = plan.flow?.stateFiles;
  const isState = pathMatcher(stateFiles?.patterns ?? []);

  return (path) => {
    if (stateFiles && isState(path))
      return 'notebook' in stateFiles || path === stateFiles.entry.file ? null : 'protected';
    if (mayChange === 'nothing') return 'read-only';
    if (scope.denies(path)) return 'out-of-scope';
    if (isProtected(path) && !scope.namesLiterally(path)) return 'protected';
    if (!scope.allows(path)) return 'outside-scope';
    if (mayChange === 'tests' && !isTest(path)) return 'not-a-test';
    if (plan.purpose === 'lead' && isTest(path)) return 'test-in-takeover';
    return null;
  };
}
