import fs from 'node:fs';
import path from 'node:path';
import { filesWorthKeeping } from '../../../checkout/kept-files.ts';
import { currentBranch } from '../../../git/branch.ts';
import { committedFile } from '../../../git/commit.ts';
import { askGit } from '../../../git/git.ts';
import { refusal, unlessAgentctlError, type Warning, warningsFrom } from '../../../system/errors.ts';
import { ifPresent, isJsonObject, writeAtomically } from '../../../system/files.ts';
import { isFile } from '../../../system/paths.ts';
import { listSome } from '../../../system/text.ts';
import { formatUserJson, parseUserJson } from '../../../system/user-json.ts';
import { findPlan, INDEX_FILE, PHASES_FOLDER } from '../plan-files.ts';
import { mergeIndex, type Versions } from './merge-index.ts';
import { keptPlanRoot, type PhaseRecord, type PhaseWorktree, readRecord, saveRecord } from './record.ts';

/* The plan goes from the user's checkout into the worktree, committed or not, and so does each later correction to it. */

const LISTING = `${PHASES_FOLDER}/${INDEX_FILE}`;

export const isPlanFile = (dir: string, file: string): boolean =>
  file === LISTING || file.startsWith(`${PHASES_FOLDER}/${dir}/`);

export const isIndex = (dir: string, file: string): boolean =>
  file === LISTING || file === `${PHASES_FOLDER}/${dir}/${INDEX_FILE}`;

/** From `root`. */
export function planFilesIn(root: string, dir: string): string[] {
  const files = [LISTING, ...filesWorthKeeping(root, `${PHASES_FOLDER}/${dir}`)];
  return files.filter((file) => isFile(path.join(root, file)));
}

/** Only while no run is using the worktree. A file that is gone from the checkout stays. Safe to repeat. */
export async function copyPlan(place: PhaseWorktree): Promise<Warning[]> {
  const { root, dir, tree } = place;
  const record = readRecord(tree);
  if (record === undefined || findPlan(root, dir) === undefined) return [];

  const { copied } = record;
  const branch = await currentBranch(root);
  const bases = copied?.files ?? (await filesWhereBranchBegan(place, record));
  const writes = new Map<string, Uint8Array>();
  const [ofOtherBranch, conflicts]: [string[], string[]] = [[], []];

  for (const file of planFilesIn(root, dir)) {
    const users = fs.readFileSync(path.join(root, file));
    const base = bases[file] === undefined ? undefined : Buffer.from(bases[file], 'base64');
    const own = ifPresent(() => fs.readFileSync(path.join(tree, file)));
    if (own !== undefined && base?.equals(users)) continue;

    if (copied && copied.branch !== branch && (await committedFile(root, 'HEAD', file))?.equals(users) && own) {
      if (file !== LISTING && !own.equals(users)) ofOtherBranch.push(file);
      continue;
    }

    // What a new worktree has is committed, so it may be replaced.
    const merged = mergeFile(file, dir, { base, users, own }) ?? (copied === undefined ? users : undefined);
    if (merged === undefined) conflicts.push(file);
    else if (!own?.equals(merged)) writes.set(file, merged);
    bases[file] = users.toString('base64');
  }

  if (conflicts.length > 0) {
    const message = `Both your checkout and the worktree ${tree} have new edits to ${listSome(conflicts)}.`;
    throw refusal('PLAN_CONFLICT', message, 'Make the two the same, and repeat the command.');
  }
  for (const [file, bytes] of writes) writeAtomically(path.join(tree, file), bytes);
  saveRecord(tree, { ...record, copied: { branch: copied ? copied.branch : branch, files: bases } });

  return warningsFrom({
    PLAN_UPDATED:
      copied && writes.size > 0 && `Your changes to ${listSome([...writes.keys()])} are now in the worktree.`,
    PLAN_NOT_UPDATED:
      ofOtherBranch.length > 0 &&
      `The branch that you are on has another version of ${listSome(ofOtherBranch)}, which is not used. ` +
        `To correct the plan, edit it here and leave that uncommitted, or edit it in ${tree}`,
  });
}

/** A complete phase whose plan git ignores has no commit that would bring its progress to the user's checkout. */
export async function copyProgressBack({ root, dir, tree }: PhaseWorktree): Promise<void> {
  const record = readRecord(tree);
  if (record === undefined) return;

  for (const file of planFilesIn(keptPlanRoot(tree), dir)) {
    if (await committedFile(root, `refs/heads/${record.branch}`, file)) continue;

    const own = fs.readFileSync(path.join(keptPlanRoot(tree), file));
    const users = ifPresent(() => fs.readFileSync(path.join(root, file))) ?? own;
    const copied = record.copied?.files[file];
    const base = copied === undefined ? undefined : Buffer.from(copied, 'base64');
    const merged = base?.equals(users) ? own : mergeFile(file, dir, { base, users, own });
    if (merged !== undefined) writeAtomically(path.join(root, file), merged);
  }
}

/** Undefined if the two sides cannot be merged. */
function mergeFile(
  file: string,
  dir: string,
  { base, users, own }: Versions<Buffer | undefined> & { users: Buffer },
): Uint8Array | undefined {
  if (own === undefined || own.equals(users) || base?.equals(own)) return users;
  if (!isIndex(dir, file)) return undefined;

  const parse = (bytes: Buffer | undefined) => bytes && unlessAgentctlError(() => parseUserJson(bytes, file));
  const [was, theirs, ours] = [parse(base)?.value, parse(users)?.value, parse(own)];
  // The list of phases is only a hint, so a broken one stops nothing.
  if (!isJsonObject(theirs) || !isJsonObject(ours?.value)) return file === LISTING ? own : users;

  const versions = { base: isJsonObject(was) ? was : {}, users: theirs, own: ours.value };
  return formatUserJson(mergeIndex(versions, file === LISTING ? 'phases' : 'steps'), ours.style);
}

/** What the user has changed since then is missing from the branch. */
async function filesWhereBranchBegan({ root, dir }: PhaseWorktree, { branch }: PhaseRecord) {
  const start = (await askGit(['merge-base', 'HEAD', `refs/heads/${branch}`], { cwd: root })) ?? 'HEAD';
  const files: Record<string, string> = {};
  for (const file of planFilesIn(root, dir)) {
    const bytes = await committedFile(root, start, file);
    if (bytes !== undefined) files[file] = bytes.toString('base64');
  }
  return files;
}
