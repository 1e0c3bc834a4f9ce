import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { openCheckout } from '../../checkout/open.ts';
import { checksIn } from '../../checks/discover.ts';
import type { CheckOutcome } from '../../checks/run-check.ts';
import { CONFIG_FILE } from '../../config/config.ts';
import { refuseFlawedChecks } from '../../contract/command-flaws.ts';
import { pathMatcher } from '../../contract/scope.ts';
import { Redactor } from '../../evidence/redact.ts';
import type { Proof } from '../../evidence/result.ts';
import { collectSecrets } from '../../evidence/secrets.ts';
import type { Base } from '../../git/base.ts';
import { readCommitEntries } from '../../git/entries.ts';
import { channelSecretsIn } from '../../notify/redaction.ts';
import { type Branch, outcomeOf, proveBranch } from '../../proof/index.ts';
import { changesSinceCommit } from '../../snapshot/since-commit.ts';
import { pathsOf, type Snapshot } from '../../snapshot/snapshot.ts';
import { isEnvFile } from '../../snapshot/special-files.ts';
import { takeSnapshot } from '../../snapshot/take.ts';
import { pick } from '../../system/collections.ts';
import { machineError, usageError, type Warning, warningsFrom } from '../../system/errors.ts';
import { removeTree } from '../../system/files.ts';
import { realPath } from '../../system/paths.ts';
import { withStore } from '../../system/store.ts';
import { listSome } from '../../system/text.ts';
import { locateBranch, noChange, patternFromRoot } from '../branch.ts';
import { checkRunnerOutsideRun } from './check-runner.ts';
import { type Comparison, chooseChecks, loadBaseConfig } from './rules.ts';
import { describeTestEdits, type TestEdit } from './test-edits.ts';

export interface ProveOptions {
  /** Any folder of the working tree. Default: the current one. */
  cwd?: string | undefined;
  /** A branch or commit. Default: the pull request's base in GitHub Actions, else `origin/HEAD`, `main` or `master`. */
  base?: string | undefined;
  /** The checks, which run in `cwd`. Default: those of the merge base. */
  verify?: string[] | undefined;
  /** Tests and runner files that the branch is meant to change, from `cwd`. */
  changesTests?: string[] | undefined;
  /** Tests that fail on the old code, and may go on failing. */
  knownFailures?: string[] | undefined;
  /** Stops the checks, and makes the call fail with `CANCELLED`. */
  signal?: AbortSignal | undefined;
  onProgress?: ((message: string) => void) | undefined;
}

const TOP_LEVEL = ['verdict', 'fixed', 'broken', 'missing', 'added', 'reasons'] as const;

export interface ProveResult extends Base, Pick<Proof, (typeof TOP_LEVEL)[number]> {
  proof: Proof;
  /** From the root of the working tree, like every path here. */
  changedFiles: string[];
  /** The checks on the new code. */
  commands: (Omit<CheckOutcome, 'failure' | 'warnings'> & { failure: string | null })[];
  testEdits: TestEdit[];
  warnings: Warning[];
}

/** Judges the current branch and its uncommitted edits against their merge base. It writes only to a temporary folder. */
export async function prove(options: ProveOptions = {}): Promise<ProveResult> {
  const { verify = [], signal } = options;
  if (verify.some((command) => command.trim() === ''))
    throw usageError('USAGE', 'A check is empty.', 'Give --verify a command.');
  refuseFlawedChecks(verify);

  const scratch = realPath(fs.mkdtempSync(path.join(os.tmpdir(), 'agentctl-prove-')));
  try {
    return await withStore(scratch, async () => judge(await compare(options), options, scratch));
  } catch (error) {
    if (!signal?.aborted) throw error;
    throw machineError('CANCELLED', 'The proof was stopped. Nothing was changed.', 'Repeat the command for a verdict.');
  } finally {
    removeTree(scratch);
  }
}

async function compare({ cwd = process.cwd(), base }: ProveOptions): Promise<Comparison> {
  const branch = await locateBranch(cwd, base);
  return { ...branch, baseFiles: await readCommitEntries(branch.tree, branch.mergeBase) };
}

async function judge(comparison: Comparison, options: ProveOptions, scratch: string): Promise<ProveResult> {
  const { tree, folder, base, mergeBase, baseFiles } = comparison;
  const { verify = [], knownFailures = [], signal, onProgress } = options;
  const changesTests = (options.changesTests ?? []).map((entry) =>
    patternFromRoot(entry, comparison, '--changes-tests'),
  );
  const rules = await loadBaseConfig(comparison, scratch);
  const { config } = rules;

  // A file of the merge base is compared even if the branch has told git to ignore it.
  const snapshot = await takeSnapshot(tree, config.ignore, [], [...baseFiles.keys()]);
  const changes = await changesSinceCommit(snapshot, mergeBase);
  if (changes.length === 0) throw noChange(comparison, 'prove');

  const redactor = redactorOf(snapshot, folder);
  const branch: Branch = {
    config,
    snapshot,
    changes,
    keys: { changesTests, knownFailures },
    clean: openCheckout({ kind: 'clean', folder: path.join(scratch, 'clean'), of: snapshot }),
    run: checkRunnerOutsideRun({ tree, config, redactor, signal, onProgress }),
  };
  const chosen =
    verify.length > 0
      ? { checks: checksIn(folder, verify), warnings: [] }
      : await chooseChecks(comparison, rules, branch);
  const { proof, checked, warnings } = await proveBranch(branch, chosen.checks);

  const changedFiles = pathsOf(changes);
  const unused = changesTests.filter((entry) => !changedFiles.some(pathMatcher([entry])));
  const notes = warningsFrom({
    CONFIG_FROM_BASE:
      changedFiles.includes(path.posix.join(rules.folder, CONFIG_FILE)) &&
      `The branch changes ${CONFIG_FILE}. It is judged by the configuration of ${base}.`,
    CHANGES_TESTS_UNUSED: unused.length > 0 && `--changes-tests matches no changed file with ${listSome(unused)}.`,
  });

  return redactor.data({
    ...pick(proof, ...TOP_LEVEL),
    proof,
    base,
    mergeBase,
    changedFiles,
    commands: checked.map(({ run }) => {
      const { warnings: _, failure, ...outcome } = outcomeOf(run);
      return { ...outcome, failure: failure?.reason ?? null };
    }),
    testEdits: await describeTestEdits(proof, branch, redactor),
    warnings: [...rules.warnings, ...chosen.warnings, ...notes, ...warnings],
  });
}

function redactorOf({ workspace, files }: Snapshot, folder: string): Redactor {
  const envFiles = [...files.keys()].filter(isEnvFile).map((file) => path.join(workspace, file));
  const ofChannels = channelSecretsIn([path.join(workspace, folder), workspace]);
  return new Redactor([...collectSecrets([process.env], envFiles), ...ofChannels]);
}
