import { loadHistory } from '../attempts/history.ts';
import { createRef, tipOf } from '../git/branch.ts';
import { askGit, gitText } from '../git/git.ts';
import { commitsOnlyIn, formerTipsOf, isAncestor } from '../git/history.ts';
import { openPullRequest, refuseUnpushedCommits } from '../git/pull-request.ts';
import { readPullRequestTemplate } from '../git/pull-request-template.ts';
import { resolveCommit } from '../git/repository.ts';
import { superviseGit } from '../git/supervised-git.ts';
import { commitsOf, recordCommit, type TaskCommit } from '../ledger/events.ts';
import type { RunRecord } from '../ledger/runs.ts';
import { pick } from '../system/collections.ts';
import { refusal, type Warning, warningsFrom } from '../system/errors.ts';
import { sha256 } from '../system/hash.ts';
import { listSome, plural } from '../system/text.ts';
import { buildCommit } from './commit-build.ts';
import { commitOnCheckout } from './commit-checkout.ts';
import { commitMessageOf, descriptionOf, titleOf } from './commit-description.ts';
import { type CommitOptions, type CommitTarget, newBranchName, wantsNewBranch } from './commit-target.ts';
import { workToCommit } from './commit-work.ts';
import type { Delivery } from './delivery.ts';
import { pullRequestBody } from './pull-request-body.ts';
import type { AcceptWaitOptions } from './recheck-before-accept.ts';

/*
 * `accept --commit`, `--branch` and `--pr`. A commit is recorded before any ref moves to it, and git is asked whether one
 * has. So the command can be repeated after a failure or a kill at any step.
 */

/** A commit that has passed its hooks and its checks. */
export interface PreparedCommit {
  /** Puts it on its branch, unless it is there. */
  place(): Promise<Warning[]>;
  /** Once the run is accepted: opens the pull request, if one is wanted. Returns what a delivery says of the commit. */
  publish(delivery: Delivery): Promise<Partial<Delivery>>;
}

/** Does all that can be refused, and changes nothing that the user sees. */
export async function prepareCommit(
  run: RunRecord,
  options: CommitOptions,
  target: CommitTarget,
  waiting: AcceptWaitOptions,
): Promise<PreparedCommit> {
  const { git, config } = target;
  const isOnCheckout = !wantsNewBranch(options);
  const earlier = commitsOf(run);
  const placed = await findPlaced(earlier, options, target);
  if (placed !== undefined)
    return {
      place: () => finishPlacing(run, placed, target),
      publish: (delivery) => publish(run, placed, delivery, target),
    };

  const history = loadHistory(run.taskRef);
  const toCommit = await workToCommit(run, history);
  const { changes: work, leftOut } = toCommit;
  if (work.length + toCommit.earlier.length === 0) return nothingToCommit('The task changed no file that git tracks');

  const branch = isOnCheckout
    ? (target.checkedOut ?? '')
    : await newBranchName(target, options.branch, titleOf(run, history));
  const { parent, warnings } = await parentFor(target, earlier);
  const message = options.message?.trim() ?? (await commitMessageOf(run, history, git.cwd, config));
  const inputs = sha256(
    JSON.stringify([parent, message, work.map(({ path, after }) => [path, after?.hash, after?.mode])]),
  );

  const same = earlier.findLast((one) => one.inputs === inputs);
  const built =
    same && (await resolveCommit(git.cwd, same.commit))
      ? same
      : await buildCommit(run, history, { work: toCommit, parent, branch, message, config, git }, waiting);
  if (built === null) return nothingToCommit(`${parent.slice(0, 12)} has the task's change already`);

  const state = { isPlaced: false, pullRequest: null };
  const made: TaskCommit = { ...built, ...state, runId: run.id, parent, branch, isOnCheckout, inputs, leftOut };
  const ignored =
    leftOut.length > 0 &&
    `The commit lacks ${listSome(leftOut)}. It takes no file that git ignores, and no .env file that the scope does not name.`;

  const place = async () => {
    recordCommit(run, made);
    const remarks = isOnCheckout
      ? await commitOnCheckout(git.cwd, made, work, false)
      : await createBranch(git.cwd, made);
    recordCommit(run, { ...made, isPlaced: true });
    // As with git itself, the commit stands however this hook ends.
    if (isOnCheckout) await superviseGit(['hook', 'run', '--ignore-missing', 'post-commit'], git);
    return [...warnings, ...remarks, ...warningsFrom({ NOT_COMMITTED: ignored })];
  };
  return { place, publish: (delivery) => publish(run, made, delivery, target) };
}

function nothingToCommit(why: string): PreparedCommit {
  return {
    publish: async () => ({}),
    place: async () => [{ code: 'NOTHING_TO_COMMIT', message: `${why}, so nothing was committed.` }],
  };
}

/** An earlier commit of the run that is where this one is wanted. */
async function findPlaced(
  earlier: TaskCommit[],
  options: CommitOptions,
  { git: { cwd }, head, checkedOut }: CommitTarget,
) {
  for (const made of earlier.toReversed()) {
    if (!wantsNewBranch(options)) {
      if (!(await isAncestor(cwd, made.commit, head))) continue;
      return made.isOnCheckout && made.branch === checkedOut ? made : { ...made, isPlaced: true };
    }
    // The branch of a pull request may have been merged and deleted since.
    if (options.pr && made.pullRequest !== null) return made;
    if (made.isOnCheckout || made.branch !== (options.branch ?? made.branch)) continue;

    // A person may have amended the commit, as for a `pre-push` hook. A new branch of the same name has a new reflog.
    const tip = await tipOf(cwd, made.branch);
    if (tip !== null && [tip, ...(await formerTipsOf(cwd, made.branch))].includes(made.commit)) return made;
  }
  return undefined;
}

async function finishPlacing(run: RunRecord, made: TaskCommit, { git }: CommitTarget): Promise<Warning[]> {
  if (made.isPlaced) return [];

  const warnings = made.isOnCheckout ? await commitOnCheckout(git.cwd, made, [], true) : [];
  recordCommit(run, { ...made, isPlaced: true });
  return warnings;
}

/** HEAD or, for a pull request, its newest commit that has been pushed. */
async function parentFor({ git: { cwd }, head, destination }: CommitTarget, earlier: TaskCommit[]) {
  if (destination === undefined) return { parent: head, warnings: [] };

  const base = `${destination.baseRemote}/${destination.base}`;
  const parent = await askGit(['merge-base', head, destination.baseTip], { cwd });
  if (parent === null) {
    const hint = 'Switch to a branch that was started from it. In a shallow clone, run `git fetch --unshallow`.';
    throw refusal('UNRELATED_HISTORIES', `This branch and ${base} have no commit in common.`, hint);
  }
  // The change of the task's own commit is in the pull request.
  const isOwn = (id: string) => earlier.some(({ commit }) => commit === id);
  const unpushed = (await commitsOnlyIn(cwd, head, [parent])).filter(({ id }) => !isOwn(id)).length;
  const message = `The pull request leaves out ${plural(unpushed, 'commit')} that you have and ${base} lacks.`;
  return { parent, warnings: warningsFrom({ UNPUSHED_COMMITS: unpushed > 0 && message }) };
}

async function createBranch(cwd: string, { branch, commit }: TaskCommit): Promise<Warning[]> {
  await createRef(cwd, `refs/heads/${branch}`, commit);
  if ((await tipOf(cwd, branch)) === commit) return [];
  throw refusal('BRANCH_EXISTS', `Somebody has just made a branch ${branch}.`, 'Name a new one with --branch <name>.');
}

async function publish(
  run: RunRecord,
  made: TaskCommit,
  delivery: Delivery,
  { git, destination }: CommitTarget,
): Promise<Partial<Delivery>> {
  if (destination === undefined || made.pullRequest !== null) return pick(made, 'commit', 'branch');

  const { cwd } = git;
  await refuseUnpushedCommits(cwd, made.parent, destination, 'Or leave them out, with another name for --branch.');
  const repository = destination.url;
  const description = descriptionOf(run, loadHistory(run.taskRef), delivery, { commit: made, repository });
  const isAsChecked = (await tipOf(cwd, made.branch)) === made.commit;
  const proof = `${description.proof}${isAsChecked ? '' : '\n\nThe branch has changed since, and that was not checked.'}`;

  const title = await gitText(['log', '-1', '--no-show-signature', '--format=%s', made.commit, '--'], { cwd });
  const body = pullRequestBody({ ...description, proof }, await readPullRequestTemplate(cwd, destination.baseTip));
  const pullRequest = await openPullRequest(made.branch, { title, body }, destination, git);
  recordCommit(run, { ...made, isPlaced: true, pullRequest });
  return { ...pick(made, 'commit', 'branch'), pullRequest };
}
