import { type Initialized, type InitOptions, initProject } from '../../project/init.ts';
import { EXIT, type ExitCode } from '../../system/errors.ts';
import { displayPath } from '../../system/paths.ts';
import { oneLine } from '../../system/text.ts';
import type { CommonInput } from '../define.ts';
import { present, tell } from '../output.ts';
import { labelled } from '../views/style.ts';

export function run({ json, ...options }: CommonInput & InitOptions): ExitCode {
  present(json, initProject(process.cwd(), options), initView);
  if (!json) tell('\nNext: agentctl new "<title>" --scope <paths> --verify "<command>"');
  return EXIT.ok;
}

function initView({ files, agents, defaultWorker }: Initialized): string {
  const found = agents.map(({ name, path }) => oneLine(`${name} (${path})`));

  return labelled([
    ['Files', files.map(({ path, action }) => oneLine(`${displayPath(path)} (${action})`))],
    ['Agents found', found.length > 0 ? found : 'none on PATH. Install one, or configure a `plain` worker'],
    ['Default', oneLine(defaultWorker)],
  ]);
}
