import fs from 'node:fs';
import { toFsPath } from '../system/file-names.ts';
import { sha256 } from '../system/hash.ts';
import { hasHashWithOtherLineEndings, LARGEST_COMPARED_BYTES } from '../system/line-endings.ts';
import { readObject } from './objects.ts';
import { absolutePathIn, type Change, type FileState, isLink, pathsOf, type Snapshot } from './snapshot.ts';
import { unlessGone } from './walk.ts';

/** The paths of the changes that converted line endings and did nothing else. `now` is the workspace as it is. */
export function changedOnlyInLineEndings(changes: readonly Change[], now: Snapshot): string[] {
  const isConversion = ({ path, before, after }: Change) => {
    if (before === null || after === null || before.hash === after.hash || isLink(before) || isLink(after))
      return false;

    // Both directions are tried, since a file with mixed endings cannot be made from its converted form.
    const becomes = (from: FileState, to: FileState) => {
      const content = contentOf(from, absolutePathIn(now, path));
      return content !== undefined && hasHashWithOtherLineEndings(content, to.hash);
    };
    return becomes(after, before) || becomes(before, after);
  };
  return pathsOf(changes.filter(isConversion));
}

/** Committed content has no copy in the store, but the file itself may still have it. */
function contentOf(state: FileState, file: string): Buffer | undefined {
  if (state.size > LARGEST_COMPARED_BYTES) return undefined;

  const content =
    readObject(state, LARGEST_COMPARED_BYTES) ??
    unlessGone(() => (fs.statSync(toFsPath(file)).size === state.size ? fs.readFileSync(toFsPath(file)) : undefined));
  return content !== undefined && sha256(content) === state.hash ? content : undefined;
}
