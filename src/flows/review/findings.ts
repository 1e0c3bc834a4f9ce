import path from 'node:path';
import { type ReviewFinding, SEVERITIES, type Severity } from '../../workers/answer/answer.ts';

/** A finding whose `file` and `line` exist. Each is null if the reviewer named none that does. */
export interface LocatedFinding {
  severity: Severity;
  message: string;
  /** From the root of the working tree. */
  file: string | null;
  line: number | null;
}

/** The code that was reviewed. */
export interface ReviewedFiles {
  /** The folders that a reviewer's absolute path may start with: its copy, and the working tree. */
  roots: string[];
  /** Undefined if there is no such file. One that the branch deletes has no lines. */
  lineCountOf(file: string): number | undefined;
}

export type FailOn = Severity | 'never';

export function isAtOrAbove(severity: Severity, failOn: FailOn): boolean {
  return failOn !== 'never' && SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(failOn);
}

/** A reviewer's file and line are untrusted, so they are looked up. A name that is no file's moves into the message. */
export function locateFinding(finding: ReviewFinding, { roots, lineCountOf }: ReviewedFiles): LocatedFinding {
  const { severity, file: named = '' } = finding;
  const message = finding.message.trim() || 'The reviewer gave no description.';
  const [, withoutLine = named, lineInName] = /^(.*?)(?::|#L)(\d+)(?:[:-]L?\d+)?$/.exec(named) ?? [];

  const file = [named, withoutLine]
    .flatMap((name) => spellingsOf(name, roots))
    .find((spelling) => lineCountOf(spelling) !== undefined);
  if (file === undefined)
    return { severity, message: named ? `${named}: ${message}` : message, file: null, line: null };

  const line = finding.line ?? Number(lineInName);
  const exists = Number.isInteger(line) && line >= 1 && line <= (lineCountOf(file) ?? 0);
  return { severity, message, file, line: exists ? line : null };
}

/** As it is, then as agents also write a path: absolute, with backslashes, or with a diff's `a/` or `b/`. */
function spellingsOf(name: string, roots: string[]): string[] {
  const slashed = path.posix.normalize(name.trim().replaceAll('\\', '/'));
  const inside = roots.flatMap((root) => (slashed.startsWith(`${root}/`) ? slashed.slice(root.length + 1) : []));
  return [name, slashed, ...inside, slashed.replace(/^[ab]\//, '')];
}
