import type { Overrides } from '../job/plan.ts';

/** The flags that `withOverrides` adds to a command. */
export interface OverrideInput {
  worker?: string;
  model?: string;
  workspace?: string;
  timeout?: number;
}

export function overridesFrom({ worker, model, workspace, timeout }: OverrideInput): Overrides {
  return { worker, model, workspace, timeoutSeconds: timeout };
}
