import * as z from 'zod';
import { machineError, refusal } from '../system/errors.ts';
import { listSome, oneLine, shellWord } from '../system/text.ts';
import { tipOf } from './branch.ts';
import { gh, ghJson, jsonFlag } from './gh.ts';
import { askGit, gitText } from './git.ts';
import { commitsOnlyIn, describeCommit, isAncestor } from './history.ts';
import { resolveCommit } from './repository.ts';
import { type SupervisedGit, superviseGit } from './supervised-git.ts';

/** Where a pull request goes. */
export interface Destination {
  /** The address of the repository that gets the pull request, and the remote that stands for it. */
  url: string;
  baseRemote: string;
  /** The branch to merge into, and its commit on that remote. */
  base: string;
  baseTip: string;
  pushRemote: string;
  /** The owner of the pushed branch, and whether that is somebody else than the repository's. */
  owner: string;
  isFork: boolean;
  /** The branches that the push remote has. */
  takenNames: string[];
}

export interface PullRequest {
  number: number;
  url: string;
}

const repositorySchema = z.object({
  url: z.string(),
  nameWithOwner: z.string(),
  defaultBranchRef: z.object({ name: z.string() }).nullable(),
});

const listedSchema = z.object({
  url: z.string(),
  state: z.string(),
  headRefOid: z.string(),
  headRepositoryOwner: z.object({ login: z.string() }).nullable(),
});

/**
 * Asks `gh` and the remotes where a pull request for work that began on `branch` goes: into that branch if the
 * repository has it, else into the one that it tracks, else into the default one. It changes no file and no local branch.
 */
export async function findDestination(branch: string | null, git: SupervisedGit): Promise<Destination> {
  const { cwd } = git;
  const setting = (key: string) => askGit(['config', '--get', key], { cwd });
  const ofBranch = async (key: string) => (branch === null ? null : setting(`branch.${branch}.${key}`));

  const remotes = (await gitText(['remote'], { cwd })).split('\n').filter(Boolean);
  const firstRemoteOf = (...names: (string | null | undefined)[]) => names.find((name) => remotes.includes(name ?? ''));
  const chosen = [await ofBranch('pushRemote'), await setting('remote.pushDefault')];
  const pushRemote = firstRemoteOf(...chosen, 'origin', await ofBranch('remote'), remotes[0]);
  if (!pushRemote) {
    const hint = 'Add one with `git remote add origin <url>`, or use --commit or --branch.';
    throw refusal('NO_REMOTE', `The repository in ${cwd} has no remote to push to.`, hint);
  }

  const repository = await ghJson(['repo', 'view', ...jsonFlag(repositorySchema)], repositorySchema, cwd);
  const wanted = repository.nameWithOwner.toLowerCase();
  const names = new Map<string, string>();
  for (const remote of remotes) names.set(remote, nameWithOwner((await setting(`remote.${remote}.url`)) ?? ''));
  // A repository that has been renamed matches no address. `gh` prefers `upstream` too.
  const matching = [pushRemote, ...remotes].find((remote) => names.get(remote) === wanted);
  const baseRemote = firstRemoteOf(matching, 'upstream') ?? pushRemote;
  const isFork = names.get(pushRemote) !== names.get(baseRemote);
  const [owner = ''] = ((isFork && names.get(pushRemote)) || wanted).split('/');

  const tips = await branchesOn(baseRemote, git);
  const tracked = (await ofBranch('merge'))?.replace('refs/heads/', '');
  const base = [branch, tracked, repository.defaultBranchRef?.name].find((name) => tips.has(name ?? ''));
  const baseTip = tips.get(base ?? '');
  if (!base || !baseTip) throw baseNotPushed(baseRemote, branch ?? 'main');

  if ((await resolveCommit(cwd, baseTip)) === null)
    await askRemote(['fetch', '--quiet', '--no-tags', '--no-write-fetch-head', baseRemote, `refs/heads/${base}`], git);
  const takenNames = [...(pushRemote === baseRemote ? tips : await branchesOn(pushRemote, git)).keys()];
  return { url: repository.url, baseRemote, base, baseTip, pushRemote, owner, isFork, takenNames };
}

export function baseNotPushed(remote: string, base: string) {
  const hint = `Push it first, and repeat the command: git push ${shellWord(remote)} ${shellWord(base)}`;
  return refusal('BASE_NOT_PUSHED', `${remote} has no branch ${base} for a pull request to go into.`, hint);
}

/** `acme/sum`, from an address such as `git@github.com:acme/sum.git`. */
function nameWithOwner(address: string): string {
  const parts = address.toLowerCase().replace(/(\.git)?\/*$/, '');
  return parts.split(/[/:]/).slice(-2).join('/');
}

async function branchesOn(remote: string, git: SupervisedGit): Promise<Map<string, string>> {
  const lines = (await askRemote(['ls-remote', '--heads', remote], git)).matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm);
  return new Map([...lines].map(([, tip = '', name = '']) => [name, tip]));
}

async function askRemote(args: string[], git: SupervisedGit): Promise<string> {
  const output: string[] = [];
  const failure = await superviseGit(args, { ...git, onStdout: (text) => output.push(text) }, `${git.cwd}:remote`);
  if (failure === null) return output.join('');
  throw machineError('REMOTE_FAILED', `The remote cannot be read: ${failure}`, 'Mend that, and repeat the command.');
}

/** A branch that begins at `start` would publish all that comes before it. `otherwise` is a second way out. */
export async function refuseUnpushedCommits(cwd: string, start: string, destination: Destination, otherwise = '') {
  const { base, baseRemote, baseTip } = destination;
  const unpushed = (await commitsOnlyIn(cwd, start, [baseTip])).map((commit) => oneLine(describeCommit(commit), 80));
  if (unpushed.length === 0) return;

  throw refusal(
    'UNPUSHED_COMMITS',
    `The pull request would also publish commits that ${baseRemote}/${base} lacks: ${listSome(unpushed, 5)}. Nothing was pushed.`,
    `Push them first, and repeat the command.${otherwise && ` ${otherwise}`}`,
  );
}

interface PullRequestText {
  title: string;
  body: string;
}

/** Pushes a branch, never by force, and opens a pull request for it unless there is one. Safe to repeat. */
export async function openPullRequest(
  branch: string,
  { title, body }: PullRequestText,
  destination: Destination,
  git: SupervisedGit,
): Promise<PullRequest> {
  const { url, base, owner, isFork } = destination;
  const { cwd } = git;
  const list = ['pr', 'list', '--repo', url, '--head', branch, '--state', 'all', ...jsonFlag(listedSchema)];
  const listed = await ghJson(list, z.array(listedSchema), cwd);
  const own = listed.filter(({ headRepositoryOwner }) => headRepositoryOwner?.login.toLowerCase() === owner);
  const tip = (await tipOf(cwd, branch)) ?? '';

  // One that has been merged or closed counts only if it had this work, and not just this name.
  for (const ended of own.filter(({ state }) => state !== 'OPEN'))
    if (ended.headRefOid === tip || (await isAncestor(cwd, tip, ended.headRefOid))) return pullRequestAt(ended.url);

  await push(branch, tip, destination, git);
  const open = own.find(({ state }) => state === 'OPEN');
  if (open !== undefined) return pullRequestAt(open.url);

  const branches = ['--base', base, '--head', isFork ? `${owner}:${branch}` : branch];
  const create = ['pr', 'create', '--repo', url, ...branches, `--title=${title}`, '--body-file', '-'];
  return pullRequestAt((await gh(create, { cwd, input: body })).trim().split('\n').at(-1) ?? '');
}

async function push(branch: string, tip: string, { pushRemote }: Destination, git: SupervisedGit): Promise<void> {
  const ref = `refs/heads/${branch}`;
  // The user's settings could add tags and submodules to the push.
  const flags = ['--quiet', '--set-upstream', '--no-follow-tags', '--recurse-submodules=no'];
  const failure = await superviseGit(['push', ...flags, pushRemote, `${ref}:${ref}`], git, `${git.cwd}:remote`);
  if (failure === null) return;

  const message = `The branch ${branch} has the commit ${tip.slice(0, 12)}, but ${failure}`;
  throw machineError('PUSH_FAILED', message, 'Mend that and repeat the command, which makes no second commit.');
}

function pullRequestAt(url: string): PullRequest {
  const number = /^https?:\S+\/pull\/(\d+)$/.exec(url)?.[1];
  if (number !== undefined) return { number: Number(number), url };
  const message = `\`gh\` gave no address of a pull request: ${oneLine(url)}`;
  throw machineError('GH_FAILED', message, 'Repeat the command, which finds the pull request if it was opened.');
}
