import path from 'node:path';
import type { Checkout } from '../checkout/checkout.ts';
import { projectFiles } from '../checkout/clean-files.ts';
import { keepOutsideUnchanged } from '../checkout/installers.ts';
import { addSurroundings } from '../checkout/surroundings.ts';
import { BUILD_SYSTEMS } from '../checks/build-systems.ts';
import { checkAtRoot } from '../checks/discover.ts';
import { asOneScript } from '../checks/shell.ts';
import type { Check } from '../contract/contract.ts';
import { repeatableChecks } from '../contract/contract.ts';
import { compareSnapshots, isBelowAny } from '../snapshot/compare.ts';
import { fetchContents } from '../snapshot/patch.ts';
import type { FileState } from '../snapshot/snapshot.ts';
import { orUndefined } from '../system/errors.ts';
import { isFile } from '../system/paths.ts';
import { describeCheck } from '../verdict/verdict.ts';
import { foldersToInstall, planInstalls } from './install.ts';
import { judgeCheck } from './judge-check.ts';
import { type Baseline, type Checked, checkKey, hasFailed, type Work } from './work.ts';

/** Files that are to differ from the new code. Null takes one away. */
export type Overrides = Map<string, FileState | null>;

/** Runs checks in the clean checkout, on the old code, the new, or a mixture. Each time the checkout starts afresh. */
export class CleanRuns {
  /** Why the checkout may lack something that the work needs, so that a failure there says nothing about the work. */
  problem: string | null = null;
  /** Whether the project's build command runs before the checks, which it does once they have failed without it. */
  builds = false;
  readonly #work: Work;
  readonly #baseline: Baseline;
  #onNewCode: Promise<Checked[]> | undefined;
  /** What the checkout's latest install asks of every command there. */
  #variables: Record<string, string> = {};

  constructor(work: Work, baseline: Baseline) {
    this.#work = work;
    this.#baseline = baseline;
  }

  /** The old code and the old tests, with the dependencies that they had. Known failures fail here. */
  async onOldCode(checks: Check[]): Promise<Checked[]> {
    const overrides = new Map(this.#work.changes.map(({ path: file, before }) => [file, before]));
    await this.#fill(overrides, []);
    await this.#build(checks, overrides);
    return this.#runEach(checks, 'On the old code, in a clean checkout');
  }

  /** The whole patch. It is run once, however often it is asked for. */
  onNewCode(): Promise<Checked[]> {
    this.#onNewCode ??= this.expectingPass(
      'In a clean checkout',
      new Map(),
      repeatableChecks(this.#work.contract.checks),
    );
    return this.#onNewCode;
  }

  /** If the checks fail, they may need build output that they do not make themselves, and get another try with it. */
  async expectingPass(label: string, overrides: Overrides, checks: Check[]): Promise<Checked[]> {
    const checked = await this.run(label, overrides, checks);
    if (!checked.some(hasFailed) || this.builds || this.#buildCommand() === undefined) return checked;

    this.builds = true;
    return this.run(label, overrides, checks);
  }

  async run(label: string, overrides: Overrides, checks: Check[]): Promise<Checked[]> {
    await this.#fill(overrides, foldersToInstall(this.#work));
    await this.#build(checks, overrides);
    const checked = await this.#runEach(checks, label);
    return checked.map(({ check, run }) => ({
      check,
      run: judgeCheck(run, this.#baseline.get(checkKey(check)), this.#work),
    }));
  }

  async #runEach(checks: Check[], label: string): Promise<Checked[]> {
    const { clean, run } = this.#work;
    const checked: Checked[] = [];
    for (const check of checks) {
      const outcome = await run({ ...check, command: clean.relocate(check.command) }, this.#checkout(), label);
      checked.push({ check, run: { ...outcome, command: check.command } });
    }
    return checked;
  }

  async #fill(overrides: Overrides, toInstall: string[]): Promise<void> {
    const { clean, snapshot, current, changes, ignored, outsidePatch } = this.#work;
    await fetchContents([...changes, ...compareSnapshots(snapshot, current)], snapshot);

    const own = new Map([...snapshot.files].filter(([, state]) => !state.ignored));
    const ownIgnored = changes.map(({ path: file, after }) => [file, after] as const);
    const wantedStates = new Map([...own, ...ownIgnored, ...overrides]);
    const states = [...wantedStates].flatMap(([file, state]): [string, FileState][] => (state ? [[file, state]] : []));

    // An installer would not notice that a package lacks a file, so such a folder is installed from nothing.
    const lost = outsidePatch.filter(
      ({ isNew, original, kind }) => !isNew && original === null && kind !== 'build-output',
    );
    const afresh = new Set(toInstall.filter((folder) => lost.some(({ path: file }) => file.startsWith(`${folder}/`))));
    const kept = [...ignored].filter(([file]) => !wantedStates.has(file) && !isBelowAny(afresh, file));
    const lacking = lost.find(({ path: file }) => !isBelowAny(afresh, file));
    if (lacking !== undefined)
      this.problem ??= `the worker changed ${lacking.path}, which is too large to keep a copy of`;

    clean.fill(new Map([...projectFiles(clean, states, current), ...kept]));
    await addSurroundings(clean, snapshot);
    await this.#install(toInstall);
  }

  /** A build that sees held-out files is held out too, since its errors quote them. */
  async #build([first]: Check[], overrides: Overrides): Promise<void> {
    const { clean, run, current } = this.#work;
    const command = this.builds && this.#buildCommand();
    if (!command) return;
    await run(
      { ...checkAtRoot(command), holdout: first?.holdout },
      this.#checkout(),
      'Building the clean checkout',
      true,
    );

    // A build may record golden files afresh, and so undo what was put back.
    const states = [...overrides].flatMap(([file, state]): [string, FileState][] => (state ? [[file, state]] : []));
    clean.restore(projectFiles(clean, states, current));
  }

  async #install(folders: string[]): Promise<void> {
    const { installs, unknown } = planInstalls(this.#work, folders);
    if (unknown.length > 0) this.problem ??= `agentctl does not know how to install the dependencies in ${unknown[0]}`;
    this.#variables = Object.assign({}, ...installs.map(({ shared }) => shared));

    for (const { cwd, commands, target } of installs) {
      for (const command of commands) {
        const check = { ...checkAtRoot(command), cwd };
        const outcome = await this.#work.run(check, this.#checkout(target), 'Installing in the clean checkout', true);
        if (outcome.failure !== null) this.problem ??= describeCheck(outcome);
      }
    }
  }

  /** The clean checkout, with the variables that keep installers inside it. */
  #checkout(further?: Record<string, string>): Checkout {
    const { clean } = this.#work;
    return {
      root: clean.root,
      relocate: (text) => clean.relocate(text),
      environment: (inherited) => ({
        ...clean.environment(inherited),
        ...keepOutsideUnchanged(clean, inherited),
        ...this.#variables,
        ...further,
      }),
    };
  }

  /** The user's setup, and the project's build if the workspace has something that it could have made. */
  #buildCommand(): string | undefined {
    const { clean, hasBuildOutput, outsidePatch, setup = [] } = this.#work;
    const mayNeedBuild = hasBuildOutput || outsidePatch.some(({ kind }) => kind !== 'dependency');

    const { root } = clean;
    const commands = BUILD_SYSTEMS.flatMap(({ files, commands }) => {
      const file = files.map((name) => path.join(root, name)).find(isFile);
      const found = file ? orUndefined(() => commands({ root, file, isWindows: process.platform === 'win32' })) : {};
      return [found?.generate, found?.build].filter(Boolean).join(' && ') || [];
    });
    return asOneScript([...setup, ...commands.slice(0, mayNeedBuild ? 1 : 0)]) || undefined;
  }
}
