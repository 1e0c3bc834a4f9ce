import path from 'node:path';
import { Redactor } from '../../../evidence/redact.ts';
import { collectSecrets } from '../../../evidence/secrets.ts';
import { getProject, type PipelineProject } from '../../../ledger/pipeline/projects.ts';
import { unlessAgentctlError } from '../../../system/errors.ts';
import { configOf } from '../projects.ts';

/** For text that will reach an event, and so a webhook. What a run returns has been redacted already. */
export function withoutSecrets(text: string, projectId: string): string {
  const project = getProject(projectId);
  const secrets = collectSecrets([process.env, ...workerVariables(project)], [path.join(project.root, '.env')]);
  return new Redactor(secrets).text(text);
}

function workerVariables(project: PipelineProject): NodeJS.ProcessEnv[] {
  // A broken configuration may be the very failure that is being recorded.
  const workers = unlessAgentctlError(() => configOf(project).workers) ?? {};
  return Object.values(workers).map((worker) => worker?.env ?? {});
}
