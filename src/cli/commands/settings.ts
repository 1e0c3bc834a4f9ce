import { acceptSettings, listUnacceptedSettings, type UnacceptedSetting } from '../../runs/settings/accept.ts';
import { EXIT, type ExitCode } from '../../system/errors.ts';
import { displayPath } from '../../system/paths.ts';
import { listSome, oneLine } from '../../system/text.ts';
import type { CommonInput } from '../define.ts';
import { present } from '../output.ts';

export async function list({ json }: CommonInput): Promise<ExitCode> {
  present(json, { files: await listUnacceptedSettings() }, ({ files }) =>
    files.length === 0 ? 'No change to settings waits to be accepted.' : files.map(settingView).join('\n'),
  );
  return EXIT.ok;
}

export async function accept({ files, json }: CommonInput & { files: string[] }): Promise<ExitCode> {
  present(json, { accepted: await acceptSettings(files) }, ({ accepted }) =>
    accepted.map((file) => `${oneLine(displayPath(file), 1000)} now counts as it is.`).join('\n'),
  );
  return EXIT.ok;
}

function settingView({ file, runId, changed }: UnacceptedSetting): string {
  const details = changed.length > 0 ? `: ${listSome(changed)}` : '';
  return oneLine(`${displayPath(file)} was changed during run ${runId}${details}`, 2000);
}
