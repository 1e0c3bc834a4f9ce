import type { AgentctlError, Warning } from '../system/errors.ts';
import { escapeHiddenInJson } from '../system/escapes.ts';
import { printable } from '../system/text.ts';

/* Results go to standard output. Progress, warnings and hints go to standard error. */

/** Prints text as it is. Untrusted text must go through `printable` or `oneLine` first. */
export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

/** One line of JSON. `JSON.stringify` leaves some control characters as they are, and a terminal would obey them. */
export function printJson(value: unknown): void {
  print(escapeHiddenInJson(JSON.stringify(value)));
}

/** Prints a command's outcome for a program or for a person. */
export function present<Value>(json: boolean | undefined, value: Value, view: (value: Value) => string): void {
  if (json) printJson(value);
  else print(view(value));
}

/** Prints progress or a hint, on standard error. */
export function tell(message: string): void {
  process.stderr.write(`${printable(message)}\n`);
}

export function warn(warnings: readonly Warning[]): void {
  for (const { code, message } of warnings) tell(`warning ${code}: ${message}`);
}

export function reportError(error: AgentctlError, json: boolean | undefined): void {
  if (json) printJson({ error });
  else tell(`error ${error.code}: ${error.message}\n${error.hint}`);
}

export function isTerminal(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY === true && process.env.TERM !== 'dumb';
}

export function hasColour(stream: NodeJS.WriteStream): boolean {
  return isTerminal(stream) && !process.env.NO_COLOR;
}
