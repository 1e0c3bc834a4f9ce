import path from 'node:path';
import { runCheck } from '../../checks/run-check.ts';
import type { Config } from '../../config/config.ts';
import type { Redactor } from '../../evidence/redact.ts';
import { REPOSITORY_VARIABLES } from '../../git/git.ts';
import { redactOutput } from '../../job/redactor.ts';
import type { CheckRunner } from '../../proof/index.ts';
import { formatDuration } from '../../system/clock.ts';
import type { Launch } from '../../system/processes/launch.ts';
import { superviseOutsideRun } from '../../system/processes/supervise.ts';
import { oneLine } from '../../system/text.ts';

/** The last five name files through which a check could write a job's summary and outputs, or change its later steps. */
const WITHHELD_VARIABLES = [
  ...REPOSITORY_VARIABLES,
  'OLDPWD',
  'INIT_CWD',
  ...['STEP_SUMMARY', 'OUTPUT', 'ENV', 'PATH', 'STATE'].map((name) => `GITHUB_${name}`),
];

interface Setting {
  tree: string;
  config: Config;
  redactor: Redactor;
  signal: AbortSignal | undefined;
  onProgress: ((message: string) => void) | undefined;
}

/** Runs checks as a run does, within their time limit and with their output redacted, but keeps no log. */
export function checkRunnerOutsideRun({ tree, config, redactor, signal, onProgress }: Setting): CheckRunner {
  const inherited = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !WITHHELD_VARIABLES.includes(name)),
  );

  const launch: Launch = async (program) => {
    const output = redactOutput(redactor, program.onOutput);
    const exit = await superviseOutsideRun({ ...program, onOutput: output.onOutput }, config.graceSeconds, signal);
    output.end();
    return exit;
  };

  return async (check, checkout, label) => {
    signal?.throwIfAborted();
    onProgress?.(`${label}: ${oneLine(redactor.text(check.command))}`);

    // The checkout does this for its root: a Python package that is installed as editable must come from the copy.
    const packages = check.cwd === '.' ? [] : [path.join(tree, check.cwd, 'src'), path.join(tree, check.cwd)];
    const PYTHONPATH = [...packages, inherited.PYTHONPATH].filter(Boolean).join(path.delimiter);
    const run = await runCheck(check, {
      root: checkout.root,
      env: {
        ...inherited,
        ...checkout.environment({ ...inherited, PYTHONPATH }),
        PWD: path.join(checkout.root, check.cwd),
      },
      defaultTimeoutSeconds: config.checkTimeoutSeconds,
      launch,
      asksForNames: true,
    });

    signal?.throwIfAborted();
    onProgress?.(`  It ${run.failure?.reason ?? 'passed'} (${formatDuration(run.durationMs)})`);
    return run;
  };
}
