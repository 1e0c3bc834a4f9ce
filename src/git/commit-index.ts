import fs from 'node:fs';
import path from 'node:path';
import { removeTree, temporaryPathIn } from '../system/files.ts';
import { storePath } from '../system/store.ts';
import { differingEntries, objectIdOf, readCommitEntries, readIndexEntries } from './entries.ts';
import { git, gitText, tryGit } from './git.ts';
import { waitForIndex } from './operation.ts';

/** A path's entry in the index, or undefined if it has none. */
type Entry = string | undefined;

/**
 * After HEAD has moved from `parent` to a commit that was made elsewhere: gives the index that commit's change, and
 * keeps what the user has staged. Returns the paths where the two conflict, which stay as they were. Safe to repeat.
 */
export async function addCommitToIndex(cwd: string, parent: string, commit: string): Promise<string[]> {
  await waitForIndex(cwd);
  const [before, after, index] = await Promise.all([
    readCommitEntries(cwd, parent),
    readCommitEntries(cwd, commit),
    readIndexEntries(cwd),
  ]);
  const removal = `0 ${'0'.repeat(commit.length)}`;
  const records: string[] = [];
  const conflicts: string[] = [];

  for (const [file, [committed]] of differingEntries(before, after)) {
    const [old, staged] = [before.get(file)?.[0], index.get(file)?.[0]];
    if (staged === committed) continue;

    const merged = staged === old ? (committed ?? removal) : await mergeEntries(cwd, old, staged, committed);
    if (merged === undefined) conflicts.push(file);
    else records.push(`${merged}\t${file}`);
  }
  if (records.length > 0) await git(['update-index', '-z', '--index-info'], { cwd, input: records });
  return conflicts;
}

/** Undefined after a conflict. Only git 2.43 and later can merge blobs that are not files. */
async function mergeEntries(cwd: string, old: Entry, staged: Entry, committed: Entry): Promise<Entry> {
  if (staged === undefined || committed === undefined) return undefined;

  const scratch = temporaryPathIn(storePath());
  const write = async (name: string, entry: Entry) => {
    const outputFile = path.join(scratch, name);
    fs.writeFileSync(outputFile, '');
    if (entry !== undefined) await git(['cat-file', 'blob', objectIdOf(entry)], { cwd, outputFile });
    return outputFile;
  };
  fs.mkdirSync(scratch);
  try {
    const files = await Promise.all([write('staged', staged), write('old', old), write('committed', committed)]);
    if ((await tryGit(['merge-file', '--quiet', ...files], { cwd })) === null) return undefined;

    const modeOf = (entry: Entry) => entry?.split(' ', 1)[0];
    const mode = modeOf(modeOf(committed) === modeOf(old) ? staged : committed);
    return `${mode} ${await gitText(['hash-object', '-w', '--no-filters', files[0]], { cwd })} 0`;
  } finally {
    removeTree(scratch);
  }
}
