import { CONFIG_FILE } from '../config/config.ts';
import { TASK_TYPE_RULES } from '../contract/contract.ts';
import { isFileOfList } from '../contract/list-entry.ts';
import { isContractPath } from '../contract/names.ts';
import { compileScope, pathMatcher } from '../contract/scope.ts';
import { DEFAULT_TEST_PATTERNS } from '../contract/test-patterns.ts';
import { contractOfArtifact } from '../evidence/artifacts.ts';
import type { Violation } from '../evidence/result.ts';
import type { Job } from '../job/job.ts';
import { type RunPlan, usersWorkspace } from '../job/plan.ts';
import { type Change, GIT_HOOKS, type Snapshot } from '../snapshot/snapshot.ts';
import { isEnvFile } from '../snapshot/special-files.ts';
import { relativePath } from '../system/paths.ts';

const isUsualTest = pathMatcher(DEFAULT_TEST_PATTERNS);

export type RuleContext = Pick<Job, 'plan' | 'sealedFiles'>;

/** Which rule a change to a path would break, if any. */
export type RuleFinder = (path: string) => Violation['rule'] | null;

/** What a run may do with each path of its workspace. `snapshots` tell which contracts there are. */
export function pathRules({ plan, sealedFiles }: RuleContext, snapshots: readonly Snapshot[] = []) {
  const { mayChange } = TASK_TYPE_RULES[plan.contract.taskType];
  const scope = compileScope(plan.contract);
  const runningContract = relativePath(usersWorkspace(plan), plan.contract.path);
  const stateFiles = plan.flow?.stateFiles;
  const isState = pathMatcher(stateFiles?.patterns ?? []);
  const isTest = testFileMatcher(plan);
  const isListed = pathMatcher([CONFIG_FILE, GIT_HOOKS, ...plan.config.protected], { ignoreCase: true });
  const sealedHashes = (file: string) => (contractOfArtifact(file) && sealedFiles[file]) || [];

  const isArtifact = (file: string): boolean => {
    const contract = contractOfArtifact(file);
    if (contract === undefined) return false;
    return snapshots.some(({ files }) => files.has(contract)) || sealedHashes(file).length > 0;
  };
  const isProtected = (file: string) =>
    isEnvFile(file) || file === runningContract || isListed(file) || isArtifact(file);

  const ruleBrokenBy: RuleFinder = (file) => {
    if (stateFiles && isState(file))
      return 'entry' in stateFiles && file !== stateFiles.entry.file ? 'protected' : null;
    if (mayChange === 'nothing') return 'read-only';
    if (scope.denies(file)) return 'out-of-scope';
    if (isProtected(file) && !scope.namesLiterally(file)) return 'protected';
    if (!scope.allows(file)) return 'outside-scope';
    if (mayChange === 'tests' && !isTest(file)) return 'not-a-test';
    if (plan.purpose === 'lead' && isTest(file)) return 'test-in-takeover';
    return null;
  };

  return {
    ruleBrokenBy,
    isProtected,
    mayChange: (file: string) => ruleBrokenBy(file) === null,
    countsThoughIgnored: (file: string) => isProtected(file) || scope.namesLiterally(file),
    /** Contracts, results, state files and the task's list: about the work, not part of it. */
    isAgentctlFile: (file: string) =>
      isContractPath(file) || isArtifact(file) || isState(file) || isFileOfList(plan.contract.taskList, file),
    /** A state file in which the worker may write freely is neither work nor a violation. */
    isWorkersNote: (file: string) => stateFiles !== undefined && !('entry' in stateFiles) && isState(file),
    wasSealed: ({ path: file, after }: Change) => after !== null && sealedHashes(file).includes(after.hash),
  };
}

export function testFileMatcher({
  config,
}: {
  config: Pick<RunPlan['config'], 'testPatterns'>;
}): (path: string) => boolean {
  const isOwnTest = pathMatcher(config.testPatterns);
  return (file) => isUsualTest(file) || isOwnTest(file);
}
