import path from 'node:path';
import type { Checkout } from '../checkout/checkout.ts';
import { storesBeside } from '../checkout/installers.ts';
import { isReportTask } from '../contract/contract.ts';
import { gitFoldersOf } from '../git/locate.ts';
import { hookHomeOf, type Job, scratchFolderOf } from '../job/job.ts';
import { type PathRule, type Policy, rulesFor } from '../sandbox/policy.ts';
import { Sandbox } from '../sandbox/sandbox.ts';
import type { SandboxRules } from '../sandbox/settings.ts';
import { agentState, packageCaches, signingKeys, userFolder, writableFolders } from '../sandbox/user-folders.ts';
import { unique } from '../system/collections.ts';
import { isWithin, realPath } from '../system/paths.ts';
import { workerEnvironment } from '../workers/command-line.ts';
import type { Execution } from './execution.ts';

/** A `setup` command prepares a checkout: it is like a check, but keeps the network. */
export type Purpose = 'worker' | 'setup' | 'check' | 'held-out';

export const sandboxOf = ({ job, host }: Execution): Sandbox => new Sandbox(path.join(job.folder, 'sandbox'), host.env);

/**
 * Decides what each program of a sandboxed run may write and see. Links are followed once, before the first program has
 * run: one that a worker made could otherwise move a rule, and have a test file hidden from the checks.
 */
export class Confinement {
  readonly #execution: Execution;
  readonly #rules: SandboxRules;
  readonly #usersTree: string;
  /** agentctl runs git in these outside the sandbox, and git runs the commands that its configuration names. */
  readonly #gitFolders: string[];
  readonly #heldOut: string[];
  #secrets: Promise<string[]> | undefined;

  /** `nestedRepositories` are folders from the workspace root. */
  constructor(execution: Execution, rules: SandboxRules, nestedRepositories: string[]) {
    const { plan, worktree, heldOutPaths } = execution.job;
    const nested = nestedRepositories.map((folder) => path.join(plan.workspace, folder));
    this.#execution = execution;
    this.#rules = rules;
    this.#usersTree = worktree?.repository ?? plan.tree;
    this.#gitFolders = [plan.tree, this.#usersTree, ...nested].flatMap(gitFoldersIn);
    this.#heldOut = withTargets(heldOutPaths);
  }

  async policyFor(purpose: Purpose, checkout: Checkout): Promise<Policy> {
    const { job } = this.#execution;
    const { contract, tree: runsTree } = job.plan;
    const tree = treeAround(checkout.root, job);
    const writable = writableTrees(purpose, tree, checkout, job);
    const readable = [tree, runsTree, this.#usersTree].filter((folder) => !writable.includes(folder));
    const hidden = (await this.#hiddenFrom(purpose, checkout)).filter((file) => file !== realPath(tree));

    return {
      rules: [
        ...rulesFor('write', writable),
        ...writableFolders(isWithin(job.cleanFolder, tree) ? [storesBeside(tree)] : []),
        ...this.#writableOutside(),
        ...(purpose === 'worker' ? this.#workersOwn(checkout) : []),
        ...rulesFor('read', [...readable, path.join(tree, '.git'), ...this.#gitFolders]),
        ...rulesFor('hide', [...withTargets([job.store]), ...hidden]),
      ],
      network: this.#rules.network || purpose === 'worker' || purpose === 'setup',
      temporaryName: purpose === 'setup' ? 'check' : purpose,
      mentions: [contract.body, ...contract.checks.map(({ command, holdout }) => (holdout ? '' : command))],
    };
  }

  /** A program's own checkout is writable anyway, and no setting opens a part of another. */
  #writableOutside(): PathRule[] {
    const { job, host } = this.#execution;
    const isOutside = (file: string) => ![job.plan.tree, this.#usersTree].some((tree) => isWithin(tree, file));
    return [
      ...writableFolders(this.#resolve(this.#rules.write).filter(isOutside)),
      ...packageCaches(host.env).filter((rule) => isOutside(rule.path)),
    ];
  }

  #workersOwn({ root }: Checkout): PathRule[] {
    const { job, host } = this.#execution;
    const { worker } = job.plan;
    const folders = [scratchFolderOf(job), hookHomeOf(job)].filter((folder) => folder !== null);
    return [...rulesFor('write', folders), ...agentState(worker, workerEnvironment(worker, host.env, root))];
  }

  async #hiddenFrom(purpose: Purpose, { root }: Checkout): Promise<string[]> {
    const { job, host } = this.#execution;
    const { tree, workspace } = job.plan;
    this.#secrets ??= signingKeys(host.env, this.#usersTree).then((keys) =>
      withTargets([...keys, ...this.#resolve(this.#rules.hide)]),
    );
    const originals = [...(await this.#secrets), ...(purpose === 'held-out' ? [] : this.#heldOut)];

    // A file of the user's work tree has copies in the run's worktree and in the program's checkout.
    const moved = (files: string[], from: string, to: string) =>
      files.filter((file) => isWithin(from, file)).map((file) => path.join(to, path.relative(from, file)));
    const inRun = moved(originals, this.#usersTree, tree);
    const all = unique([...originals, ...inRun, ...moved(inRun, workspace, realPath(root))]);
    return all.filter((file) => realPath(file) === file);
  }

  #resolve(typed: string[]): string[] {
    const { job, host } = this.#execution;
    const usersWorkspace = path.join(this.#usersTree, path.relative(job.plan.tree, job.plan.workspace));
    const expand = (file: string) => file.replace(/^~(?=\/|$)/, () => userFolder(host.env));
    return typed.map((file) => path.resolve(usersWorkspace, expand(file)));
  }
}

const withTargets = (files: string[]) => unique([...files, ...files.map(realPath)]);

/** The whole of the checkout in which `root` is the workspace. A read-only one has nothing around it. */
function treeAround(root: string, { plan, cleanFolder }: Job): string {
  if (isWithin(plan.tree, root)) return plan.tree;
  return isWithin(cleanFolder, root) ? path.resolve(root, path.relative(plan.workspace, plan.tree)) : root;
}

function writableTrees(purpose: Purpose, tree: string, { root }: Checkout, { plan, cleanFolder }: Job): string[] {
  // The other agents are denied their editing tools. codex relies on its own sandbox, which this one replaces.
  if (purpose === 'worker' && plan.worker.kind === 'codex' && isReportTask(plan.contract.taskType)) return [];

  // The clean checkout of a subfolder has links to the rest of the run's tree, where a monorepo keeps its build output.
  const hasLinks = isWithin(cleanFolder, tree) && tree !== root;
  return hasLinks && purpose !== 'held-out' ? [tree, plan.tree] : [tree];
}

function gitFoldersIn(tree: string): string[] {
  return [path.join(tree, '.git'), ...Object.values(gitFoldersOf(tree) ?? {})];
}
