import { shellWord } from '../system/text.ts';
import type { RunPlan } from './plan.ts';

/** The command that dispatches a plan's contract again, in the same way. */
export function repeatCommand({ contract, overrides, recheck }: RunPlan): string {
  if (recheck !== null) return `agentctl recheck ${recheck.runId}`;

  const flags = {
    '--worker': overrides.worker,
    '--model': overrides.model,
    '--workspace': overrides.workspace,
    '--timeout': overrides.timeoutSeconds,
  };
  const words = Object.entries(flags).flatMap(([flag, value]) => (value === undefined ? [] : [flag, String(value)]));
  return ['agentctl', 'dispatch', contract.path, ...words].map(shellWord).join(' ');
}
