import { findContracts } from '../../contract/find.ts';
import { type Dispatched, dispatchFrozen } from '../../runs/dispatch.ts';
import { checkDiffBase, type FrozenRun, freezeRun } from '../../runs/freeze.ts';
import { dismissReadyRunner, readyRunId } from '../../runs/start-runner.ts';
import { AgentctlError, EXIT, type ExitCode } from '../../system/errors.ts';
import { displayPath } from '../../system/paths.ts';
import { oneLine } from '../../system/text.ts';
import { type CommonInput, type OverrideInput, overridesFrom } from '../define.ts';
import { isTerminal, present, print, printJson, reportError, tell, warn } from '../output.ts';
import { untilInterrupted } from '../signals.ts';

interface Input extends CommonInput, OverrideInput {
  contracts: string[];
  wait?: boolean;
  dryRun?: boolean;
}

export async function run(input: Input): Promise<ExitCode> {
  const { exitCodes, runIds } = await startAll(input).finally(dismissReadyRunner);
  if (input.wait) exitCodes.push(...(await waitForAll(runIds, input)));
  return exitCodes.find((code) => code !== EXIT.ok) ?? EXIT.ok;
}

async function startAll(input: Input): Promise<{ exitCodes: ExitCode[]; runIds: string[] }> {
  // Every contract is read before any is started, so bad input starts nothing.
  const found = await findContracts(input.contracts, process.cwd());
  const batch = found.map(({ path, named }) => ({ named, frozen: freezeRun(path, overridesFrom(input)) }));
  for (const { frozen } of batch) await checkDiffBase(frozen.plan);
  if (input.dryRun) return { exitCodes: [await showPreviews(batch, input)], runIds: [] };

  const exitCodes: ExitCode[] = [];
  const runIds: string[] = [];
  for (const { frozen, named } of batch) {
    try {
      const plan = { ...frozen.plan, runId: readyRunId() ?? frozen.plan.runId };
      const dispatched = await dispatchFrozen({ ...frozen, plan });
      announce(dispatched, frozen, input);
      runIds.push(dispatched.runId);
    } catch (error) {
      exitCodes.push(handleRefusal(error, frozen, named, input));
    }
  }
  return { exitCodes, runIds };
}

function announce(dispatched: Dispatched, { plan }: FrozenRun, { json, wait }: Input): void {
  const { runId, status, attempt, existing, warnings } = dispatched;
  // A verdict repeats a new run's warnings.
  if (!wait || existing) warn(warnings);

  const title = oneLine(plan.contract.title);
  const sentence = existing
    ? `Found run ${runId} (${title}), already dispatched`
    : `Started run ${runId} (${title}) on ${plan.worker.name}`;

  if (wait) {
    if (!json) tell(sentence);
  } else if (json) {
    printJson({ runId, status, attempt });
  } else if (isTerminal(process.stdout)) {
    print(sentence);
    tell(`Wait for it with: agentctl await ${runId}`);
  } else {
    print(runId);
  }
}

/** One refusal does not hold back the other contracts. In a folder, finished work is simply passed over. */
function handleRefusal(error: unknown, { plan }: FrozenRun, named: boolean, { json }: Input): ExitCode {
  if (!(error instanceof AgentctlError) || error.exitCode === EXIT.machine) throw error;

  if (['STALE_RESULT', 'TASK_CLOSED'].includes(error.code) && !named) {
    tell(`Skipped ${displayPath(plan.contract.path)} (${error.code}): ${error.message}`);
    return EXIT.ok;
  }
  reportError(error, json);
  return error.exitCode;
}

async function waitForAll(runIds: string[], { json }: Input): Promise<ExitCode[]> {
  const { awaitWithSpinner, presentAwaited } = await import('../waiting.ts');

  return untilInterrupted(async (signal) => {
    const exitCodes: ExitCode[] = [];
    for (const runId of new Set(runIds)) {
      const awaited = await awaitWithSpinner(runId, { signal });
      if (!json && exitCodes.length > 0) print('');
      exitCodes.push(await presentAwaited(awaited, json));
    }
    return exitCodes;
  });
}

async function showPreviews(batch: { frozen: FrozenRun }[], { json }: Input): Promise<ExitCode> {
  const { preview } = await import('../../runs/preview.ts');
  const { previewView } = await import('../views/preview.ts');

  for (const { frozen } of batch) {
    const shown = preview(frozen.plan);
    warn(shown.warnings);
    present(json, shown, previewView);
  }
  return EXIT.ok;
}
