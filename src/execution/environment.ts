import path from 'node:path';
import { REPOSITORY_VARIABLES } from '../git/git.ts';
import type { Job } from './job.ts';

/** Left by whoever dispatched, these would point a worker at that caller's directory or run. */
const CALLER_VARIABLES = [...REPOSITORY_VARIABLES, 'OLDPWD', 'INIT_CWD', 'AGENTCTL_SESSION_ID'];

/** The environment of a run's worker and checks, which work in `root`. */
export function environmentFor({ plan, attempt }: Pick<Job, 'plan' | 'attempt'>, root: string): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !CALLER_VARIABLES.includes(name));

  return {
    ...Object.fromEntries(inherited),
    ...plan.flow?.env,
    PWD: root,
    AGENTCTL_RUN_ID: plan.runId,
    AGENTCTL_TASK_ID: plan.contract.taskId,
    AGENTCTL_TASK_TYPE: plan.contract.taskType,
    AGENTCTL_ATTEMPT: String(attempt),
    ...(plan.sessionId !== null && { AGENTCTL_SESSION_ID: plan.sessionId }),
    // From a mirror, git must not find some repository above the home.
    ...(root !== plan.workspace && { GIT_CEILING_DIRECTORIES: path.dirname(root) }),
  };
}
