import { askGit, git, gitRecords, gitText } from './git.ts';
import { resolveCommit } from './repository.ts';

export interface Commit {
  id: string;
  parents: string[];
  /** As environment variables, with which a copy of the commit gets the same author. */
  author: { GIT_AUTHOR_NAME: string; GIT_AUTHOR_EMAIL: string; GIT_AUTHOR_DATE: string };
  message: string;
}

const LOG = ['log', '--no-show-signature', '--no-notes', '--encoding=UTF-8'];

/** The commits of `tip` that none of `others` has, parents first. Any of `others` that git has pruned is ignored. */
export function commitsOnlyIn(cwd: string, tip: string, others: string[]): Promise<Commit[]> {
  const walk = ['--topo-order', '--reverse', tip, '--ignore-missing', '--stdin', '--'];
  return readCommits(cwd, walk, others.map((other) => `^${other}\n`).join(''));
}

/** The commits of `tip` that `other` lacks and that change one of these paths, newest first and without merges. */
export function commitsChanging(cwd: string, tip: string, other: string, paths: string[]): Promise<Commit[]> {
  const literal = paths.map((file) => `:(literal)${file}`);
  return readCommits(cwd, ['--no-merges', '--full-history', '--no-follow', `${other}..${tip}`, '--', ...literal]);
}

async function readCommits(cwd: string, walk: string[], input = ''): Promise<Commit[]> {
  const format = ['-z', '--format=%H%n%P%n%an%n%ae%n%ad%n%B', '--date=raw'];
  const output = await git([...LOG, ...format, ...walk], { cwd, input });

  return (output.toString().match(/[^\0]+/g) ?? []).map((record) => {
    const [id = '', parents = '', name = '', email = '', date = '', ...lines] = record.split('\n');
    return {
      id,
      parents: parents.split(' ').filter(Boolean),
      author: { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: `@${date}` },
      message: lines.join('\n'),
    };
  });
}

/** The ids of the commits that match, and of their descendants. `commits` has parents first. */
export function withDescendants(commits: Commit[], matches: (commit: Commit) => boolean): Set<string> {
  const found = new Set<string>();
  for (const commit of commits) if (matches(commit) || commit.parents.some((id) => found.has(id))) found.add(commit.id);
  return found;
}

/** The commits at which a branch has been since a time, in milliseconds, as far as its reflog goes back. */
export async function formerTipsOf(cwd: string, branch: string, since = 0): Promise<string[]> {
  const walk = ['--walk-reflogs', '--format=%H %gd', '--date=unix', `refs/heads/${branch}`, '--'];
  const entries = [...(await git([...LOG, ...walk], { cwd })).toString().matchAll(/^(\w+) .*@\{(\d+)\}$/gm)];

  // The newest entry from before that time is where the branch was then.
  const earlier = entries.findIndex(([, , seconds]) => (Number(seconds) + 1) * 1000 <= since);
  return entries.slice(0, earlier === -1 ? undefined : earlier + 1).map(([, id = '']) => id);
}

/** Whether the message of any commit in the history of `tip` contains the text. */
export async function anyMessageContains(cwd: string, tip: string, text: string): Promise<boolean> {
  return (await git(['rev-list', '-1', '--fixed-strings', `--grep=${text}`, tip, '--'], { cwd })).length > 0;
}

export const describeCommit = ({ id, message }: Commit): string => `${id.slice(0, 12)} ${message.split('\n', 1)[0]}`;

/** The ids of the commits that are not a parent of any of the others. */
export function newestOf(commits: Commit[]): string[] {
  const parents = new Set(commits.flatMap((commit) => commit.parents));
  return commits.map(({ id }) => id).filter((id) => !parents.has(id));
}

/** The commits of `tip` whose exact changes `other` has under another id, as after a rebase. */
export async function commitsAlsoIn(cwd: string, tip: string, other: string): Promise<Set<string>> {
  const theirs = new Set((await changesOfPairedCommits(cwd, other, tip)).values());
  const ours = [...(await changesOfPairedCommits(cwd, tip, other))];
  return new Set(ours.filter(([, lines]) => theirs.has(lines)).map(([id]) => id));
}

/** The changed lines of each commit of `tip` that git pairs with one of `other`. Git's pairing ignores white space. */
async function changesOfPairedCommits(cwd: string, tip: string, other: string): Promise<Map<string, string>> {
  const marked = await git(['rev-list', '--cherry-mark', '--right-only', `${other}...${tip}`, '--'], { cwd });
  const input = (marked.toString().match(/(?<=^=)\w+\n/gm) ?? []).join('');
  const diffs = await git(['diff-tree', '--stdin', '--always', '--root', '-r', '-p', '-U0'], { cwd, input });

  const commits = diffs.toString('latin1').split(/(?<=\n)(?=[0-9a-f]{40,64}\n)/);
  const linesOfEach = commits.map((diff) => diff.split('\n'));
  return new Map(linesOfEach.map(([id = '', ...lines]) => [id, lines.filter((line) => /^[+-]/.test(line)).join('\n')]));
}

/** Also false if either is missing, such as a deleted branch, or a commit that git has since pruned. */
export async function isAncestor(cwd: string, earlier: string, later: string): Promise<boolean> {
  try {
    return (await askGit(['merge-base', '--is-ancestor', earlier, later], { cwd })) !== null;
  } catch (error) {
    if ((await resolveCommit(cwd, earlier)) === null || (await resolveCommit(cwd, later)) === null) return false;
    throw error;
  }
}

export function mergeBase(cwd: string, one: string, other: string): Promise<string> {
  return gitText(['merge-base', one, other], { cwd });
}

export function changedBetween(cwd: string, from: string, to: string): Promise<string[]> {
  return gitRecords(['diff-tree', '-r', '-z', '--no-renames', '--name-only', from, to], { cwd });
}

/** The files that have moved, as pairs of old and new path. By default, only those whose content is 100% the same. */
export async function renamesBetween(
  cwd: string,
  from: string,
  to: string,
  { similarity = 100 } = {},
): Promise<[string, string][]> {
  const args = ['diff-tree', '-r', '-z', `-M${similarity}%`, '--diff-filter=R', '--name-status', from, to];
  const records = await gitRecords(args, { cwd });
  return records.flatMap((_, index): [string, string][] =>
    index % 3 === 0 ? [[records[index + 1] ?? '', records[index + 2] ?? '']] : [],
  );
}

/** Whether `target` has the work of `commit`: as history or, after a squash or a rebase, as the same content. */
export async function holdsWorkOf(cwd: string, target: string, commit: string): Promise<boolean> {
  if (await isAncestor(cwd, commit, target)) return true;

  const fork = await askGit(['merge-base', target, commit], { cwd });
  const files = fork === null ? [] : await changedBetween(cwd, fork, commit);
  if (files.length === 0) return false;

  const later = await gitText(['rev-list', '--first-parent', '--max-count=100', `${fork}..${target}`], { cwd });
  for (const candidate of later.split('\n').filter(Boolean)) {
    const differing = new Set(await changedBetween(cwd, candidate, commit));
    if (!files.some((file) => differing.has(file))) return true;
  }
  return false;
}
