import type { Check } from '../../contract/contract.ts';

/** The project as it was before the work. */
export interface Project {
  /** Every file that git does not ignore, from the workspace root. */
  files: string[];
  /** Null if the file is absent, and empty if it is binary or huge. Each call costs a file read. */
  read(path: string): string | null;
  checks: Check[];
  /** By name alone: the usual conventions and the user's `testPatterns`. */
  isTest(path: string): boolean;
  /** Whether the contract's scope spells out this very file. */
  isNamedInScope(path: string): boolean;
}

export type Role =
  | { role: 'source' }
  /** A test, fixture, golden file, helper or check script, or the runner's setting or plug-in. It is put back whole. */
  | { role: 'test'; isRunner?: true }
  /** Says both how to build and how to test, and cannot be split. */
  | { role: 'build' }
  /** `withOldTests` is the new text with its test parts as they were, `withOldCode` the old text with the new ones. */
  | { role: 'mixed'; withOldTests: string; withOldCode: string };

export type SortedChange = { path: string } & Role;
