import type { ConflictedFile, FileVersion } from '../../../git/conflicted-files.ts';
import { withoutOutsideChanges } from '../../../git/outside-hunks.ts';

/**
 * A resolved file without what the merger had no conflict to change for. Null is no file. `isResolved` says whether the
 * resolution has a file at another path. What is allowed whole comes back with the very same `lines`.
 */
export function allowedPartOf(
  file: ConflictedFile,
  resolved: FileVersion | null,
  isResolved: (path: string) => boolean,
): Pick<FileVersion, 'mode' | 'lines'> | null {
  const { base, ours, theirs, merged, hunks } = file;
  const sides = [ours, theirs];
  if (merged === null) return null;

  if (resolved === null) {
    const isDeletedByOneSide = base !== null && sides.includes(null);
    const hasOtherName = sides.some((side) => side !== null && side.path !== base?.path && isResolved(side.path));
    return isDeletedByOneSide || hasOtherName ? null : merged;
  }

  // Git has merged the mode too, unless each side has set its own.
  const isModeInConflict = sides.every((side) => side !== null && side.mode !== base?.mode);
  const mode = isModeInConflict && sides.some((side) => side?.mode === resolved.mode) ? resolved.mode : merged.mode;

  // Where git could write no markers, one side's version is an answer. What has no lines is in conflict as a whole.
  // Where only the name is in conflict, git has merged the content, and the other side's version would drop our edits.
  const isAboutName = theirs?.id === base?.id || sides.every((side) => base !== null && side?.path !== base.path);
  const isChoice = ours !== null && theirs !== null && hunks.length === 0 && merged.id === ours.id && !isAboutName;
  const isWhole = isChoice && (resolved.id === theirs.id || (!merged.isText && resolved.lines.length > 0));
  return { mode, lines: isWhole ? resolved.lines : withoutOutsideChanges(merged.lines, hunks, resolved.lines) };
}
