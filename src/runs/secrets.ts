import path from 'node:path';
import type { Redactor } from '../evidence/redact.ts';
import { collectSecrets } from '../evidence/secrets.ts';
import type { RunPlan } from '../job/plan.ts';
import { redactorFor } from '../job/redactor.ts';
import { channelSecretsIn } from '../notify/redaction.ts';

/** The secrets in this process's environment, and those of the notification channels. A stored plan holds none of them. */
export function localSecrets({ workspace, tree, project, origin }: RunPlan): string[] {
  // A worker in a worktree can still read the user's own files.
  const users = Object.values(origin ?? {});
  const envFiles = users.map((folder) => path.join(folder, '.env'));
  return [...collectSecrets([process.env], envFiles), ...channelSecretsIn([workspace, tree, project.root, ...users])];
}

/** For text about a run that is written outside its execution. `envFiles` are paths from the workspace root. */
export function localRedactor(plan: RunPlan, envFiles: string[]): Redactor {
  return redactorFor(plan, envFiles, localSecrets(plan));
}
