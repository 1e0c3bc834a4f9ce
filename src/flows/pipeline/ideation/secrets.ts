import path from 'node:path';
import { Redactor } from '../../../evidence/redact.ts';
import { collectSecrets } from '../../../evidence/secrets.ts';
import { getProject, type PipelineProject } from '../../../ledger/pipeline/projects.ts';
import { AgentctlError } from '../../../system/errors.ts';
import { configOf } from '../projects.ts';

/** For text that will reach an event, and so a webhook. What a run returns has been redacted already. */
export function withoutSecrets(text: string, projectId: string): string {
  const project = getProject(projectId);
  const secrets = collectSecrets([process.env, ...workerVariables(project)], [path.join(project.root, '.env')]);
  return new Redactor(secrets).text(text);
}

function workerVariables(project: PipelineProject): NodeJS.ProcessEnv[] {
  try {
    return Object.values(configOf(project).workers).map((worker) => worker?.env ?? {});
  } catch (error) {
    // A broken configuration may be the very failure that is being recorded.
    if (error instanceof AgentctlError) return [];
    throw error;
  }
}
