import path from 'node:path';
import type { Checkout } from '../checkout/checkout.ts';
import { gitFoldersOf } from '../git/locate.ts';
import { hookHomeOf, type Job, scratchFolderOf } from '../job/job.ts';
import { usersWorkspace } from '../job/plan.ts';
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

/** Decides what each program of a sandboxed run may write and see. */
export class Confinement {
  readonly #execution: Execution;
  readonly #rules: SandboxRules;
  readonly #nestedRepositories: string[];
  #keys: Promise<string[]> | undefined;

  /** `nestedRepositories` are folders from the workspace root. */
  constructor(execution: Execution, rules: SandboxRules, nestedRepositories: string[]) {
    this.#execution = execution;
    this.#rules = rules;
    this.#nestedRepositories = nestedRepositories;
  }

  async policyFor(purpose: Purpose, checkout: Checkout): Promise<Policy> {
    const { job, host } = this.#execution;
    const { plan } = job;
    const usersTree = job.worktree?.repository ?? plan.tree;
    const tree = treeAround(checkout.root, job);
    // The clean checkout of a subfolder has links to the rest of the run's tree, where a monorepo keeps its build output.
    const hasLinks = isWithin(job.cleanFolder, tree) && tree !== checkout.root && purpose !== 'held-out';
    const writable = hasLinks ? [tree, plan.tree] : [tree];

    const nested = this.#nestedRepositories.map((folder) => path.join(plan.workspace, folder));
    // agentctl runs git in these outside the sandbox, and git runs the commands that its configuration names.
    const gitFolders = [tree, plan.tree, usersTree, ...nested].flatMap(gitFoldersIn);
    const readable = [plan.tree, usersTree].filter((folder) => !writable.includes(folder));

    this.#keys ??= signingKeys(host.env, usersTree);
    const hidden = [
      ...(await this.#keys),
      ...this.#rules.hide.map((typed) => this.#resolve(typed)),
      ...(purpose === 'held-out' ? [] : job.heldOutPaths),
    ].flatMap((file) => withCopies(file, usersTree, job, checkout));

    // Within its own checkout a program may write anyway, and could have made such a path a link to anywhere.
    const further = this.#rules.write.map((typed) => this.#resolve(typed)).filter((file) => !isWithin(plan.tree, file));

    return {
      rules: [
        ...rulesFor('write', writable),
        ...writableFolders(further),
        ...packageCaches(host.env),
        ...(purpose === 'worker' ? this.#workersOwn(checkout) : []),
        ...rulesFor('read', [...readable, ...gitFolders]),
        ...rulesFor('hide', [job.store, ...hidden.filter((file) => !writable.includes(file))]),
      ],
      network: this.#rules.network || purpose === 'worker' || purpose === 'setup',
      temporaryName: purpose === 'setup' ? 'check' : purpose,
      mentions: [plan.contract.body, ...plan.contract.checks.map(({ command, holdout }) => (holdout ? '' : command))],
    };
  }

  #workersOwn({ root }: Checkout): PathRule[] {
    const { job, host } = this.#execution;
    const { worker } = job.plan;
    return [
      ...rulesFor(
        'write',
        [scratchFolderOf(job), hookHomeOf(job)].filter((folder) => folder !== null),
      ),
      ...agentState(worker, workerEnvironment(worker, host.env, root)),
    ];
  }

  #resolve(typed: string): string {
    const { job, host } = this.#execution;
    const expanded = typed.replace(/^~(?=\/|$)/, () => userFolder(host.env));
    return path.resolve(usersWorkspaceOf(job), expanded);
  }
}

/** A flow's plan has no `origin`, though its workspace is a worktree. */
function usersWorkspaceOf({ plan, worktree }: Job): string {
  return worktree ? path.join(worktree.repository, path.relative(plan.tree, plan.workspace)) : usersWorkspace(plan);
}

/** The whole of the checkout in which `root` is the workspace. A read-only one has nothing around it. */
function treeAround(root: string, { plan, cleanFolder }: Job): string {
  if (isWithin(plan.tree, root)) return plan.tree;
  return isWithin(cleanFolder, root) ? path.resolve(root, path.relative(plan.workspace, plan.tree)) : root;
}

function gitFoldersIn(tree: string): string[] {
  return [path.join(tree, '.git'), ...Object.values(gitFoldersOf(tree) ?? {})];
}

/** A file of the user's work tree has copies in the run's worktree and in the program's checkout. */
function withCopies(file: string, usersTree: string, { plan }: Job, { root }: Checkout): string[] {
  const original = [file, realPath(file)].find((spelling) => isWithin(usersTree, spelling));
  if (original === undefined) return [file];

  const inRun = path.join(plan.tree, path.relative(usersTree, original));
  const inCheckout = isWithin(plan.workspace, inRun) ? [path.join(root, path.relative(plan.workspace, inRun))] : [];
  return unique([file, inRun, ...inCheckout]);
}
