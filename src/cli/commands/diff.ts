import fs from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { readDiff } from '../../runs/log-and-diff.ts';
import { escapePatch } from '../../snapshot/patch-escapes.ts';
import { readablePatchFile } from '../../snapshot/patch-text.ts';
import { EXIT, type ExitCode } from '../../system/errors.ts';
import { hasEscapes } from '../../system/escapes.ts';
import { listSome } from '../../system/text.ts';
import type { CommonInput } from '../define.ts';
import { printJson, tell, warn } from '../output.ts';
import { printPatch } from '../views/patch.ts';

interface Input extends CommonInput {
  run: string;
  task?: boolean;
}

const LARGEST_SHOWN_BYTES = 8 * 1024 * 1024;

export async function run({ run: name, task, json }: Input): Promise<ExitCode> {
  if (task) return showTaskDiff(name, json);

  const diff = await readDiff(name);
  const { patchArtifact, modifiedFiles } = diff;
  const readable = () => patchArtifact && readablePatchFile(patchArtifact, LARGEST_SHOWN_BYTES);

  if (json) {
    printJson({ ...diff, patch: readable() });
  } else if (patchArtifact === null) {
    tell(
      modifiedFiles.length === 0
        ? "The run changed nothing. For its task's whole diff, add --task."
        : `No content is kept in a patch for ${listSome(modifiedFiles)}.`,
    );
  } else if (process.stdout.isTTY) {
    printPatch(escapePatch(readable() ?? ''));
  } else {
    // Byte for byte, for `git apply`. A reader may stop early.
    await pipeline(fs.createReadStream(patchArtifact), process.stdout, { end: false }).catch(() => {});
    if (hasEscapes(escapePatch(readable() ?? ''))) {
      const message = `This patch has hidden characters. To see them: agentctl diff ${diff.runId} --task`;
      warn([{ code: 'HIDDEN_CHARACTERS', message }]);
    }
  }
  return EXIT.ok;
}

async function showTaskDiff(name: string, json: boolean | undefined): Promise<ExitCode> {
  const { readTaskDiff } = await import('../../tasks/current-work.ts');
  const diff = await readTaskDiff(name, LARGEST_SHOWN_BYTES);

  if (json) printJson(diff);
  else if (diff.patch === '') tell('The task has changed nothing that can be shown.');
  else printPatch(diff.patch);
  return EXIT.ok;
}
