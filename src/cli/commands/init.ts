import { type Initialized, type InitOptions, initProject } from '../../project/init.ts';
import { EXIT, type ExitCode } from '../../system/errors.ts';
import { displayPath } from '../../system/paths.ts';
import { oneLine, printable } from '../../system/text.ts';
import type { CommonInput } from '../define.ts';
import { present, tell } from '../output.ts';
import { labelled, wrapped } from '../views/style.ts';

export function run({ json, ...options }: CommonInput & InitOptions): ExitCode {
  const initialized = initProject(process.cwd(), options);
  present(json, initialized, initView);
  if (!json)
    tell(
      options.dryRun
        ? '\nDry run: nothing was written.'
        : '\nNext: agentctl new "<title>" --scope <paths> --verify "<command>"',
    );
  return EXIT.ok;
}

function initView({ files, agents, defaultWorker, notes, dryRun }: Initialized): string {
  const found = agents.map(({ name, path }) => oneLine(`${name} (${path})`));
  const tense = (action: string) => (dryRun && /created|updated/.test(action) ? `would be ${action}` : action);

  const summary = labelled([
    [
      'Files',
      files.map(({ path, action }) =>
        oneLine(`${displayPath(path)} (${action === 'kept' ? 'kept, since you have edited it' : tense(action)})`),
      ),
    ],
    ['Agents found', found.length > 0 ? found : 'none on PATH. Install one, or configure a `plain` worker'],
    ['Default', oneLine(defaultWorker)],
    ['Notes', notes.flatMap((note) => wrapped(note))],
  ]);
  const contents = files.flatMap(({ path, content }) =>
    content === undefined ? [] : printable(`--- ${displayPath(path)} ---\n${content}`),
  );
  return [...contents, summary].join('\n');
}
