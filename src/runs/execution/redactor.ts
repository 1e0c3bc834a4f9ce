import path from 'node:path';
import { Redactor } from '../../evidence/redact.ts';
import { collectSecrets } from '../../evidence/secrets.ts';
import type { RunPlan } from '../plan.ts';

/** Knows every secret within the worker's easy reach. `envFiles` are paths from the workspace root. */
export function redactorFor({ worker, workspace, tree }: RunPlan, envFiles: readonly string[]): Redactor {
  const files = [path.join(tree, '.env'), ...envFiles.map((file) => path.join(workspace, file))];
  return new Redactor(collectSecrets([process.env, worker.env], files));
}
