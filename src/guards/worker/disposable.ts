import os from 'node:os';
import path from 'node:path';
import { pathOf, UNKNOWN } from '../../shell/commands.ts';
import { CACHE_FOLDERS } from '../../snapshot/caches.ts';
import { isWithin, realPath, relativePath } from '../../system/paths.ts';

export interface Places {
  /** Where the worker works. */
  root: string;
  /** Never temporary, even if they lie in a temporary folder: the work tree and the home. */
  kept: string[];
  /** Whether the run began with files of the project's own below this path from the root. */
  holdsSource(folder: string): boolean;
}

export const OUTPUT_FOLDER =
  /^(dist|_?build|out|target|obj|coverage|htmlcov|test-results|(playwright|blob)-report|CMakeFiles|\.?te?mp|\.(cache|next|nuxt|output|svelte-kit|vite)|(cmake-)?build-.*|.*\.egg-info)$/;

/** Whether a word names only build output, a cache or something inside a temporary folder. */
export function isDisposable(word: string, cwd: string | null, places: Places): boolean {
  // An unknown part may be empty, so `/tmp/$name` may be all of /tmp. `/tmp/run-$$` is taken as `/tmp/run-*`.
  const isVague = word.startsWith(UNKNOWN) || word.includes(`/${UNKNOWN}`);
  const named = isVague ? null : pathOf(word.replaceAll(UNKNOWN, '*'), cwd);
  if (named === null) return false;

  // A trailing slash makes `rm` go through a link.
  const file = word.endsWith('/') ? realPath(named) : path.join(realPath(path.dirname(named)), path.basename(named));
  return isWithin(places.root, file) ? isOutput(relativePath(places.root, file), places) : isTemporary(file, places);
}

function isOutput(file: string, { holdsSource }: Places): boolean {
  const names = file.split('/');
  const position = names.findIndex((name) => OUTPUT_FOLDER.test(name) || CACHE_FOLDERS.has(name));
  // Some projects commit `dist`, but a committed `src/build` is source.
  return position === 0 || (position > 0 && !holdsSource(names.slice(0, position + 1).join('/')));
}

function isTemporary(file: string, { kept }: Places): boolean {
  const [start = ''] = file.split(/[*?[{]/, 1);
  const reaches = (place: string) => (start === file ? isWithin(file, place) : place.startsWith(start));
  if (kept.some((place) => isWithin(place, file) || reaches(place))) return false;

  return [os.tmpdir(), '/tmp', '/var/tmp'].map(realPath).some((folder) => isWithin(folder, file) && !reaches(folder));
}
