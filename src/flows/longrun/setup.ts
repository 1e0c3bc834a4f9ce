import fs from 'node:fs';
import { discoverChecks } from '../../checks/discover.ts';
import { NOTEBOOK, PAGES, STATE_PAGE, stateWarnings } from '../../notebook/format.ts';
import {
  createNotebook,
  missingPages,
  notebookPath,
  readState,
  requireState,
  requireUsablePages,
} from '../../notebook/notebook.ts';
import { type Diagnosis, diagnose, runDoctorCheck } from '../../project/doctor.ts';
import { refuseIfNested } from '../../runs/nesting.ts';
import { refusal, type Warning, warningsFrom } from '../../system/errors.ts';
import { listSome } from '../../system/text.ts';
import { withLock } from '../runtime/lock.ts';
import { notebookRootIn } from './folders.ts';
import { loadSession, sessionPath } from './record.ts';
import { longrunCommand } from './root.ts';
import { checkObjective, closeReplacedTask, refuseIfRunning } from './start-options.ts';
import { isSupervised, lockSupervisor } from './supervisor-control.ts';

export interface InitializedLongrun {
  folder: string;
  objective: string;
  /** Where the notebook that it replaced now is. */
  archived: string | null;
  warnings: Warning[];
}

export async function initLongrun(root: string, text: string, { force = false } = {}): Promise<InitializedLongrun> {
  refuseIfNested('start a long run');
  const objective = checkObjective(text);

  return withLock(lockSupervisor(root), async () => {
    const replaced = loadSession(root);
    const taken = [notebookRootIn(root, replaced), root].find((folder) =>
      PAGES.some((page) => fs.existsSync(notebookPath(folder, page))),
    );
    if (!force && taken !== undefined) {
      const hint = 'Add --force to archive it and start again.';
      throw refusal('STATE_EXISTS', `${notebookPath(taken)} already holds a long run.`, hint);
    }
    await refuseIfRunning(root);

    const archived = createNotebook(root, objective, []);
    const warnings = await closeReplacedTask(replaced);
    const kept = notebookRootIn(root, replaced);
    fs.rmSync(sessionPath(root, 'session.json'), { force: true });
    return { folder: notebookPath(root), objective, archived: kept === root ? archived : notebookPath(kept), warnings };
  });
}

/** Throws for a state that no supervisor could go on from. */
export function validateLongrun(project: string): { valid: true; file: string; warnings: Warning[] } {
  const root = notebookRootIn(project, loadSession(project));
  const state = requireState(root);
  requireUsablePages(root);

  const missing = missingPages(root);
  const warnings = warningsFrom({
    PAGES_MISSING:
      missing.length > 0 && `${NOTEBOOK}/ lacks ${listSome(missing)}. \`longrun run\` adds what is missing.`,
  });
  return { valid: true, file: notebookPath(root, STATE_PAGE), warnings: [...stateWarnings(state), ...warnings] };
}

/** The checks of `agentctl doctor`, and those of the notebook, the project's checks and the supervisor. */
export async function diagnoseLongrun(root: string): Promise<Diagnosis> {
  const session = loadSession(root);
  const checks = [
    ...(await diagnose(root)).checks,
    await runDoctorCheck('state', () => {
      if (readState(notebookRootIn(root, session)) === undefined)
        return { status: 'absent', detail: 'none yet: `longrun run --objective` starts it' };
      const { file, warnings } = validateLongrun(root);
      const detail = warnings.map(({ message }) => message).join(' ');
      return { status: detail ? 'warning' : 'ok', detail: detail || file };
    }),
    await runDoctorCheck('checks', () => {
      const isOpen = session !== undefined && session.stretch.ending?.outcome !== 'done';
      const commands = (isOpen ? session : discoverChecks(root)).checks.map(({ command }) => command);
      if (commands.length > 0) return { status: 'ok', detail: listSome(commands) };
      return { status: 'warning', detail: 'none found', hint: 'Pass --verify "<command>", or `done` is unverified.' };
    }),
    await runDoctorCheck('supervisor', () => {
      if (session?.stretch.ending !== null) return { status: 'ok', detail: 'not running' };
      if (isSupervised(session)) return { status: 'ok', detail: `running, pid ${session.stretch.pid}` };
      return { status: 'warning', detail: 'interrupted', hint: `Go on with: ${longrunCommand('run', root)}` };
    }),
  ];
  return { ok: checks.every(({ status }) => status !== 'failed'), checks };
}
