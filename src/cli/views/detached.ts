import type { Detached } from '../../flows/runtime/detach.ts';
import { printable } from '../../system/text.ts';
import { labelled } from './style.ts';

export function detachedView(role: string, { pid, log, commands }: Detached & { commands: Record<string, string> }) {
  const rows = Object.entries({ pid: String(pid), log, ...commands });
  return `The ${role} is running in the background.\n${labelled(rows.map(([label, text]) => [label, printable(text)]))}`;
}
