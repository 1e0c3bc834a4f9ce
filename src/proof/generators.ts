import path from 'node:path';
import { pathsOf } from '../snapshot/snapshot.ts';
import { orUndefined } from '../system/errors.ts';
import { readSmallFile } from '../system/files.ts';
import type { Work } from './work.ts';

const SCRIPT = /\.(?:[cm]?[jt]s|py|sh)$/;
const WRITES = /writeFile|createWriteStream|write_(?:text|bytes)|open\(.*["']wb?["']|(?<![=-])> ?["\w.]/;
const MOST_SCRIPTS_READ = 1500;
const MOST_OUTPUTS = 100;
const LARGEST_SCRIPT = 64 * 1024;

/**
 * A script that writes an ignored file which the worker changed, and reads a file that the patch changes. The worker may
 * just have run it. agentctl does not, since nobody has said what else it does.
 */
export function findGenerator({ outsidePatch, changes, snapshot }: Work): string | undefined {
  const outputs = pathsOf(outsidePatch.filter(({ kind }) => kind !== 'dependency')).slice(0, MOST_OUTPUTS);
  if (outputs.length === 0) return undefined;

  const inputs = pathsOf(changes);
  const scripts = snapshot.files.keys().filter((file) => SCRIPT.test(file) && !inputs.includes(file));
  return scripts.slice(0, MOST_SCRIPTS_READ).find((file) => {
    const text =
      orUndefined(() => readSmallFile(path.join(snapshot.workspace, file), LARGEST_SCRIPT))?.toString() ?? '';
    const writesOutput = (line: string) => outputs.some((output) => line.includes(output)) && WRITES.test(line);
    return inputs.some((input) => text.includes(input)) && text.split('\n').some(writesOutput);
  });
}
