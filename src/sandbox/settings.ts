import { unique } from '../system/collections.ts';

/** What the user adds to the sandbox's own rules. Paths are as typed: absolute, from `~`, or from the workspace root. */
export interface SandboxRules {
  write: string[];
  hide: string[];
  /** Whether checks can reach the network. The worker always can, since it needs its model. */
  network: boolean;
}

/** As a contract or a configuration file has it. An object turns the sandbox on. */
export type SandboxSetting = boolean | Partial<SandboxRules>;

export const SANDBOX_KINDS = ['bubblewrap', 'sandbox-exec'] as const;
export type SandboxKind = (typeof SANDBOX_KINDS)[number];

/** Lists add up, so that a project or a contract cannot uncover what the user's own file hides. */
export function mergeRules(...settings: (SandboxSetting | undefined)[]): SandboxRules {
  const given = settings.filter((setting) => typeof setting === 'object');
  return {
    write: unique(given.flatMap(({ write = [] }) => write)),
    hide: unique(given.flatMap(({ hide = [] }) => hide)),
    network: given.findLast(({ network }) => network !== undefined)?.network ?? true,
  };
}

/** A contract's setting under `--sandbox` or `--no-sandbox`. */
export function withFlag(setting: SandboxSetting | undefined, flag: boolean | undefined): SandboxSetting | undefined {
  return flag === undefined ? setting : flag && (setting || true);
}

/** For a run that checks several tasks' work together. It is confined if one of them asks for that. */
export function combinedSetting(settings: (SandboxSetting | undefined)[]): SandboxSetting | undefined {
  if (!settings.some(Boolean)) return undefined;
  const isOffline = settings.some((setting) => typeof setting === 'object' && setting.network === false);
  const { write, hide } = mergeRules(...settings);
  return { write, hide, ...(isOffline && { network: false }) };
}
