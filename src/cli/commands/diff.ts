import fs from 'node:fs';
import type { RunRecord } from '../../ledger/runs.ts';
import { findRunOrTask, runOfTask } from '../../runs/find.ts';
import { runWithTheWork } from '../../runs/run-of-task.ts';
import { escapePatch, LARGEST_SHOWN_PATCH_BYTES, readablePatchFile } from '../../snapshot/patch-text.ts';
import { hasEscapes } from '../../system/escapes.ts';
import { listSome } from '../../system/text.ts';
import type { RunInput } from '../define.ts';
import { print, printJson, tell, warn } from '../output.ts';
import { diffStatView } from '../views/diff-stat.ts';
import { printPatch } from '../views/patch.ts';

type Input = RunInput & { task?: boolean; stat?: boolean };

const RUN_CHANGED_NOTHING = "The run changed nothing. For its task's whole diff, add --task.";

export async function run({ run: name, task, stat, json }: Input): Promise<void> {
  const named = await findRunOrTask(name);
  const shown = named.task === undefined ? named.run : await runOfTask(named.task, runWithTheWork);
  const isWholeTask = task === true || named.task !== undefined;

  if (stat) return printStat(shown, isWholeTask, json);
  return isWholeTask ? printTaskDiff(shown, json) : printRunDiff(shown, json);
}

async function printStat(shown: RunRecord, task: boolean, json: boolean | undefined): Promise<void> {
  const { diffStatOf } = await import('../../tasks/diff-stat.ts');
  const stat = await diffStatOf(shown, { task });

  if (json) printJson({ runId: shown.id, modifiedFiles: stat.map(({ path }) => path), stat });
  else if (stat.length > 0) print(diffStatView(stat));
  else tell(task ? 'The task has changed nothing.' : RUN_CHANGED_NOTHING);
}

async function printRunDiff({ id }: RunRecord, json: boolean | undefined): Promise<void> {
  const { readDiff } = await import('../../runs/log-and-diff.ts');
  const found = await readDiff(id);
  const { runId, patchArtifact, modifiedFiles } = found;
  const patch = patchArtifact && readablePatchFile(patchArtifact, LARGEST_SHOWN_PATCH_BYTES);

  if (json) {
    printJson({ ...found, patch });
  } else if (patchArtifact === null) {
    if (modifiedFiles.length === 0) tell(RUN_CHANGED_NOTHING);
    else tell(`No content is kept in a patch for ${listSome(modifiedFiles)}.`);
  } else if (process.stdout.isTTY) {
    printPatch(escapePatch(patch ?? ''));
  } else {
    // Byte for byte, for `git apply`. A reader may stop early.
    const { pipeline } = await import('node:stream/promises');
    await pipeline(fs.createReadStream(patchArtifact), process.stdout, { end: false }).catch(() => {});
    if (hasEscapes(escapePatch(patch ?? ''))) {
      const message = `This patch has hidden characters. To see them: agentctl diff ${runId} --task`;
      warn([{ code: 'HIDDEN_CHARACTERS', message }]);
    }
  }
}

async function printTaskDiff({ id }: RunRecord, json: boolean | undefined): Promise<void> {
  const { readTaskDiff } = await import('../../tasks/current-work.ts');
  const found = await readTaskDiff(id, LARGEST_SHOWN_PATCH_BYTES);

  if (json) printJson(found);
  else if (found.patch === '') tell('The task has changed nothing that can be shown.');
  else printPatch(found.patch);
}
