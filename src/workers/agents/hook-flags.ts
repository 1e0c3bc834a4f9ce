import { sha256 } from '../../system/hash.ts';
import type { HookGroup, HookSettings } from '../hook-settings.ts';
import type { Worker } from '../worker.ts';
import { hasFlag } from './flags.ts';

/** Whether agentctl can activate its hooks in this worker. */
export function runsHooks({ kind, command, args }: Worker): boolean {
  // claude takes one `--settings`, and the user's own has the last word.
  return kind === 'codex' || (kind === 'claude' && !hasFlag([...(command ?? []), ...args], '--bare', '--settings'));
}

export function claudeHookFlags(hooks: HookSettings | undefined): string[] {
  return hooks ? ['--settings', JSON.stringify({ hooks })] : [];
}

/**
 * codex runs a hook only if it is trusted. Its flag that bypasses trust would also run the repository's own hooks, which
 * the user may never have seen. So exactly these are trusted, by the hashes that codex would save, for this call alone.
 */
export function codexHookFlags(hooks: HookSettings | undefined): string[] {
  if (hooks === undefined) return [];

  const source = process.platform === 'win32' ? 'C:\\<session-flags>\\config.toml' : '/<session-flags>/config.toml';
  const trust = Object.entries(hooks).flatMap(([event, groups]) => {
    const name = event.replace(/\B[A-Z]/g, '_$&').toLowerCase();
    return groups.map((group, index) => [`${source}:${name}:${index}:0`, { trusted_hash: trustHash(name, group) }]);
  });

  const settings = { ...hooks, state: Object.fromEntries(trust) };
  return Object.entries(settings).flatMap(([key, value]) => ['-c', `hooks.${key}=${inlineToml(value)}`]);
}

/** Of JSON with its keys in alphabetical order. */
function trustHash(event: string, { matcher, hooks }: HookGroup): string {
  const handlers = hooks.map(({ command, timeout, type }) => ({ async: false, command, timeout, type }));
  return `sha256:${sha256(JSON.stringify({ event_name: event, hooks: handlers, matcher }))}`;
}

/** TOML libraries write documents, and `-c` takes one inline value. */
function inlineToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inlineToml).join(',')}]`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);

  const pairs = Object.entries(value).map(([key, inner]) => `${JSON.stringify(key)}=${inlineToml(inner)}`);
  return `{${pairs.join(',')}}`;
}
