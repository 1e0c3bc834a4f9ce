import { closest } from 'fastest-levenshtein';
import { usageError } from '../../../system/errors.ts';
import { oneLine } from '../../../system/text.ts';
import { EVENT_TYPES } from '../events.ts';

/** A filter with a misspelt type would stay silent for ever. */
export function knownTypes(names: readonly string[]): string[] {
  const unknown = names.find((name) => !EVENT_TYPES.some((type) => type === name));
  if (unknown === undefined) return [...new Set(names)];

  const name = oneLine(unknown, 60);
  throw usageError(
    'USAGE',
    `"${name}" is not a type of event.`,
    `Did you mean ${closest(name, EVENT_TYPES)}? The types are: ${EVENT_TYPES.join(', ')}.`,
  );
}
