import type { Config } from './schema.ts';

/** The hint of an error that a setting can cure. The cure may be in the file already, and only wait to be accepted. */
export function settingHint({ notAccepted = [] }: Config, hint: string): string {
  return [...notAccepted, hint].join('\n');
}
