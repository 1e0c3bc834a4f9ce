import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { CONFIG_FILE } from '../../config/config.ts';
import type { FileContent } from '../../config/file-content.ts';
import {
  loadEdit,
  loadWatch,
  markPutBack,
  notAcceptedWarning,
  removeWatch,
  type SettingsWatch,
  saveEdit,
  saveWatch,
  WorkerEdits,
} from '../../config/worker-edits.ts';
import { isContractPath } from '../../contract/names.ts';
import { gitConfigFiles } from '../../git/config.ts';
import { locate } from '../../git/locate.ts';
import type { Journal, Observations } from '../../job/observations.ts';
import type { RunPlan } from '../../job/plan.ts';
import { transaction } from '../../ledger/database.ts';
import { RULE_FILE } from '../../snapshot/ignore-rules.ts';
import { findSnapshot } from '../../snapshot/manifests.ts';
import { fetchObjects, objectPath } from '../../snapshot/objects.ts';
import { outerRuleFiles } from '../../snapshot/outer-rules.ts';
import { type Change, pathsOf } from '../../snapshot/snapshot.ts';
import type { Warning } from '../../system/errors.ts';
import { isWithin } from '../../system/paths.ts';
import { configFilesOf, readSetting } from './files.ts';
import { forgetNewContract, newContractWarning, rememberNewContract } from './new-contracts.ts';

/**
 * Recorded for a file that cannot be read, since the run must be sealed all the same. It need not have changed: one
 * broken configuration stops git from reading any.
 */
const UNREADABLE: FileContent = { kind: 'unreadable' };

/** Before the worker: notes the settings that count, and warns of those that do not. */
export async function watchSettings(plan: RunPlan): Promise<Warning[]> {
  await noteSettingsPutBack(plan.workspace);
  const edits = WorkerEdits.load();
  const watched = await filesToWatch(plan, edits);
  const inWorkspace = edits.files.filter((file) => isWithin(plan.workspace, file) && path.basename(file) === RULE_FILE);

  const values: SettingsWatch['values'] = [];
  // The run ahead in the queue may have created the contract, and had not ended when it was dispatched.
  const warnings = newContractWarning(plan.contract.path);
  for (const file of new Set([...watched, ...inWorkspace])) {
    const now = await readSetting(file);
    if (watched.includes(file)) values.push([file, edits.acceptedContent(file, now)]);
    const edit = edits.unacceptedEdit(file, now);
    if (edit && !isContractPath(file)) warnings.push(notAcceptedWarning(file, edit.runId));
  }

  saveWatch({ runId: plan.runId, values });
  forgetNewContract(plan.contract.path);
  return warnings.filter(({ message }) => !plan.warnings.some((known) => known.message === message));
}

/** After the checks, which run the worker's code: records and warns of what was written to settings. Safe to repeat. */
export async function recordSettingsEdits({ runId, workspace }: RunPlan, journal: Journal): Promise<void> {
  const watch = loadWatch(runId);
  if (watch === undefined) return;

  for (const file of journal.observations.newContracts) rememberNewContract(path.join(workspace, file), runId);

  const changed = await valuesBeforeChanges(workspace, journal.observations);
  const now = new Map<string, FileContent>();
  for (const [file] of [...changed, ...watch.values]) now.set(file, await readSetting(file).catch(() => UNREADABLE));

  // A person may have accepted a change meanwhile, so the watch is read again, under the ledger's lock.
  transaction(() => {
    for (const [file, before] of new Map([...changed, ...(loadWatch(runId)?.values ?? [])]))
      saveEdit({ file, runId, before, after: now.get(file) ?? UNREADABLE });
    removeWatch(runId);
  });

  const edited = [...now.keys()].filter((file) => now.get(file) !== UNREADABLE && loadEdit(file)?.runId === runId);
  if (edited.length > 0) journal.record({ warnings: edited.map((file) => notAcceptedWarning(file, runId)) });
}

/** Call it while no worker can write to the workspace. */
export async function noteSettingsPutBack(workspace: string): Promise<void> {
  for (const file of WorkerEdits.load().files.filter((name) => isWithin(workspace, name))) {
    const edit = loadEdit(file);
    if (edit === undefined || edit.isPutBack) continue;
    if (isDeepStrictEqual(await readSetting(file).catch(() => UNREADABLE), edit.before)) markPutBack(edit);
  }
}

/** The files that govern this run, which need not exist, and which its snapshots may not cover. */
async function filesToWatch({ workspace, contract }: RunPlan, edits: WorkerEdits): Promise<string[]> {
  const location = locate(workspace);
  return [
    ...configFilesOf(workspace),
    contract.path,
    ...(location.git === null ? [] : gitConfigFiles(location.git.commonDir)),
    ...(await outerRuleFiles(workspace, location, edits)).map(({ file }) => file),
  ];
}

/** Of the settings files that the snapshots show to have changed, the values that counted before. */
async function valuesBeforeChanges(workspace: string, observations: Observations): Promise<SettingsWatch['values']> {
  const changes = changesToSettings(observations);
  if (changes.length === 0 || observations.snapshots.before === undefined) return [];

  const states = changes.map((change) => ({ path: change.path, state: change.before }));
  await fetchObjects(findSnapshot(observations.snapshots.before)?.repositories ?? [], states);

  const edits = WorkerEdits.load();
  const values: SettingsWatch['values'] = [];
  for (const change of changes) {
    const file = path.join(workspace, change.path);
    const copy = objectPath(change.before?.hash ?? 'none');
    values.push([file, edits.acceptedContent(file, await readSetting(file, copy))]);
  }
  return values;
}

/**
 * Ignore rules that the scope let the worker change are its work, and tools such as `venv` write new ones into their own
 * folders.
 */
function changesToSettings({ changes, checkChanges, violations }: Observations): Change[] {
  const [byWorker, forbidden] = [new Set(pathsOf(changes)), new Set(pathsOf(violations))];

  const isSetting = (change: Change, isCheck: boolean) => {
    const name = path.posix.basename(change.path);
    if (name === RULE_FILE) return isCheck ? change.before !== null : forbidden.has(change.path);
    return name === CONFIG_FILE || (isContractPath(name) && change.before !== null);
  };
  const byChecks = checkChanges.filter((change) => !byWorker.has(change.path) && isSetting(change, true));
  return [...changes.filter((change) => isSetting(change, false)), ...byChecks];
}
