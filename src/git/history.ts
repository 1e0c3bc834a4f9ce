import { git } from './git.ts';

export interface Commit {
  id: string;
  parents: string[];
  /** For a copy of it to have the same author. */
  author: { GIT_AUTHOR_NAME: string; GIT_AUTHOR_EMAIL: string; GIT_AUTHOR_DATE: string };
  message: string;
}

const LOG = ['log', '--no-show-signature', '--no-notes', '--encoding=UTF-8'];

/** The commits of `tip` that none of `others` has, parents first. One of `others` that git has pruned has none. */
export async function commitsOnlyIn(cwd: string, tip: string, others: string[]): Promise<Commit[]> {
  const format = ['-z', '--format=%H%n%P%n%an%n%ae%n%ad%n%B', '--date=raw'];
  const output = await git([...LOG, ...format, '--topo-order', '--reverse', tip, '--ignore-missing', '--stdin', '--'], {
    cwd,
    input: others.map((other) => `^${other}\n`).join(''),
  });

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

/** The ids of those that match, and of all that were made on top of them. `commits` has parents first. */
export function withDescendants(commits: Commit[], matches: (commit: Commit) => boolean): Set<string> {
  const found = new Set<string>();
  for (const commit of commits) if (matches(commit) || commit.parents.some((id) => found.has(id))) found.add(commit.id);
  return found;
}

/** Where a branch has been since a time, in milliseconds, as far as its reflog still tells. */
export async function formerTipsOf(cwd: string, branch: string, since = 0): Promise<string[]> {
  const walk = ['--walk-reflogs', '--format=%H %gd', '--date=unix', `refs/heads/${branch}`, '--'];
  const entries = [...(await git([...LOG, ...walk], { cwd })).toString().matchAll(/^(\w+) .*@\{(\d+)\}$/gm)];

  // The newest entry from before that time is where the branch was then.
  const earlier = entries.findIndex(([, , seconds]) => (Number(seconds) + 1) * 1000 <= since);
  return entries.slice(0, earlier === -1 ? undefined : earlier + 1).map(([, id = '']) => id);
}

/** Whether the message of any commit in the history of `tip` contains the text. */
export async function mentions(cwd: string, tip: string, text: string): Promise<boolean> {
  return (await git(['rev-list', '-1', '--fixed-strings', `--grep=${text}`, tip, '--'], { cwd })).length > 0;
}

export function describeCommit({ id, message }: Commit): string {
  return `${id.slice(0, 12)} ${message.split('\n', 1)[0]}`;
}

/** Those that none of the others was made on. */
export function newestOf(commits: Commit[]): string[] {
  const parents = new Set(commits.flatMap((commit) => commit.parents));
  return commits.map(({ id }) => id).filter((id) => !parents.has(id));
}

/** The commits of `tip` whose very changes `other` has under another id, as after a rebase. */
export async function commitsAlsoIn(cwd: string, tip: string, other: string): Promise<Set<string>> {
  const theirs = new Set((await changesOfLookalikes(cwd, other, tip)).values());
  const ours = [...(await changesOfLookalikes(cwd, tip, other))];
  return new Set(ours.filter(([, lines]) => theirs.has(lines)).map(([id]) => id));
}

/** The changed lines of each commit of `tip` that git takes for one of `other`. It ignores white space in that. */
async function changesOfLookalikes(cwd: string, tip: string, other: string): Promise<Map<string, string>> {
  const marked = await git(['rev-list', '--cherry-mark', '--right-only', `${other}...${tip}`, '--'], { cwd });
  const input = (marked.toString().match(/(?<=^=)\w+\n/gm) ?? []).join('');
  const diffs = await git(['diff-tree', '--stdin', '--always', '--root', '-r', '-p', '-U0'], { cwd, input });

  const commits = diffs
    .toString('latin1')
    .split(/(?<=\n)(?=[0-9a-f]{40,64}\n)/)
    .map((diff) => diff.split('\n'));
  return new Map(commits.map(([id = '', ...lines]) => [id, lines.filter((line) => /^[+-]/.test(line)).join('\n')]));
}
