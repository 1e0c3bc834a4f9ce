import { checkAtRoot } from '../../../checks/discover.ts';
import { flawOfWorkspacePath, normalizeWorkspacePath } from '../../../contract/workspace-path.ts';
import type { Plan } from '../../../ledger/pipeline/plans.ts';
import type { TaskSpec } from '../../../ledger/pipeline/tasks.ts';
import { usageError } from '../../../system/errors.ts';
import { sha256 } from '../../../system/hash.ts';
import { oneLine } from '../../../system/text.ts';

/** A task that was given in fields rather than as a contract. */
export interface TaskFields {
  title: string;
  description?: string | undefined;
  steps: string[];
  criteria: string[];
  scope: string[];
  checks: string[];
  worker?: string | undefined;
}

export function specFrom(plan: Pick<Plan, 'id'>, fields: TaskFields): TaskSpec {
  const { title, description = '', steps, criteria, scope, checks, worker = null } = fields;
  const flaw = scope.map(flawOfWorkspacePath).find((found) => found !== null);
  if (flaw !== undefined) throw usageError('USAGE', `${flaw.message}.`, flaw.fix);
  if (oneLine(title) === '') throw usageError('USAGE', 'The title is empty.', 'Say in a few words what the task is.');
  if (checks.some((command) => command.trim() === ''))
    throw usageError('USAGE', 'A check is empty.', 'Give it a command, or leave it out.');

  const section = (heading: string, items: string[]) => items.length > 0 && `## ${heading}\n\n${items.join('\n')}`;
  const numbered = steps.map((step, index) => `${index + 1}. ${step}`);
  const bullets = criteria.map((criterion) => `- ${criterion}`);
  const lists = [section('Steps', numbered), section('Acceptance criteria', bullets)];
  const parts = [`# ${oneLine(title)}`, description.trim(), ...lists];

  return {
    phaseId: `plan-${plan.id.slice(0, 6)}`,
    taskType: 'implementation',
    body: `${parts.filter(Boolean).join('\n\n')}\n`,
    scope: scope.map(normalizeWorkspacePath),
    outOfScope: [],
    checks: checks.map(checkAtRoot),
    worker,
    model: null,
    role: null,
    timeoutSeconds: null,
    expectRed: false,
    folder: '',
    steps,
    criteria,
    source: sha256(JSON.stringify([title, description, steps, criteria, scope, checks, worker])),
  };
}
