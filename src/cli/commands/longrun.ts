import { reportLongrun } from '../../flows/longrun/report.ts';
import { reportMarkdown } from '../../flows/longrun/report-markdown.ts';
import { findLongrunRoot, longrunCommand } from '../../flows/longrun/root.ts';
import { detachLongrun, runLongrun } from '../../flows/longrun/run.ts';
import { diagnoseLongrun, initLongrun, validateLongrun } from '../../flows/longrun/setup.ts';
import type { LongrunOptions } from '../../flows/longrun/start-plan.ts';
import { stopLongrun } from '../../flows/longrun/supervisor-control.ts';
import { EXIT, type ExitCode } from '../../system/errors.ts';
import { displayPath } from '../../system/paths.ts';
import { printable } from '../../system/text.ts';
import type { CommonInput } from '../define.ts';
import { present, tell, warn } from '../output.ts';
import { STOP_SIGNALS } from '../signals.ts';
import { detachedView } from '../views/detached.ts';
import { presentDiagnosis } from '../views/diagnosis.ts';
import { longrunView } from '../views/longrun.ts';
import { PASS } from '../views/style.ts';
import { observeFlow } from '../waiting.ts';

interface Input extends CommonInput, LongrunOptions {
  project?: string;
  detach?: boolean;
  force?: boolean;
  now?: boolean;
}

export async function run({ project, detach, json, ...options }: Input): Promise<ExitCode> {
  const root = findLongrunRoot(project);
  const outcome = await observeFlow(
    (observer) => (detach ? detachLongrun : runLongrun)(root, options, observer),
    STOP_SIGNALS,
  );

  if ('objective' in outcome) {
    present(json, outcome, longrunView);
    return outcome.exitCode ?? EXIT.ok;
  }

  const [status, report, stop] = [
    longrunCommand('status', root),
    longrunCommand('report', root),
    longrunCommand('stop', root),
  ];
  present(json, { ...outcome, commands: { status, report, stop } }, (detached) => detachedView('supervisor', detached));
  return EXIT.ok;
}

export async function init({ project, objective = '', force, json }: Input): Promise<ExitCode> {
  const root = findLongrunRoot(project);
  const created = await initLongrun(root, objective, { force });

  present(json, created, ({ folder }) => printable(displayPath(folder)));
  if (created.archived !== null) tell(`The earlier state is archived in ${displayPath(created.archived)}.`);
  if (!json) tell(`Add your own done_criteria to state.json if you like, then: ${longrunCommand('run', root)}`);
  return EXIT.ok;
}

export async function status({ project, json }: Input): Promise<ExitCode> {
  present(json, await reportLongrun(findLongrunRoot(project)), longrunView);
  return EXIT.ok;
}

export async function report({ project, json }: Input): Promise<ExitCode> {
  const found = await reportLongrun(findLongrunRoot(project));
  present(json, { ...found, report: reportMarkdown(found) }, (digest) => digest.report);
  return EXIT.ok;
}

export async function stop({ project, now, json }: Input): Promise<ExitCode> {
  const words = {
    stopping: 'The long run will stop when this iteration has ended.',
    stopped: 'The long run has stopped. Its edits are kept.',
    'not-running': 'No long run is at work here.',
  };
  present(
    json,
    await stopLongrun(findLongrunRoot(project), now ? 'now' : 'after-iteration'),
    (ended) => words[ended.status],
  );
  return EXIT.ok;
}

export function validate({ project, json }: Input): ExitCode {
  const validation = validateLongrun(findLongrunRoot(project));
  warn(validation.warnings);
  present(json, validation, ({ file }) => `${PASS} ${printable(displayPath(file))} is valid.`);
  return EXIT.ok;
}

export async function doctor({ project, json }: Input): Promise<ExitCode> {
  return presentDiagnosis(await diagnoseLongrun(findLongrunRoot(project)), json);
}
