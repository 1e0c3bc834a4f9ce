import { previewPhase } from '../../flows/phases/preview.ts';
import { retryPhase } from '../../flows/phases/retry.ts';
import { runPhase } from '../../flows/phases/run.ts';
import { listPhases, phaseStatus } from '../../flows/phases/status.ts';
import type { Budget } from '../../flows/runtime/budget.ts';
import { EXIT, type ExitCode } from '../../system/errors.ts';
import { oneLine, shellWord } from '../../system/text.ts';
import type { CommonInput } from '../define.ts';
import { present, tell, warn } from '../output.ts';
import { phaseListView, phasePreviewView, phaseRunView, phaseView } from '../views/phases.ts';
import { observeFlow } from '../waiting.ts';

interface RunInput extends CommonInput, Budget {
  name: string;
  worker?: string;
  model?: string;
  push?: boolean;
  dryRun?: boolean;
}

export async function run({
  name,
  worker,
  model,
  push,
  maxCost,
  maxTokens,
  dryRun,
  json,
}: RunInput): Promise<ExitCode> {
  const overrides = { worker, model };

  if (dryRun) {
    const preview = previewPhase(process.cwd(), name, overrides);
    warn(preview.warnings);
    present(json, preview, phasePreviewView);
    return EXIT.ok;
  }

  const ended = await observeFlow((observer) =>
    runPhase(process.cwd(), name, { overrides, push, maxCost, maxTokens }, observer),
  );
  present(json, ended, phaseRunView);
  return ended.exitCode;
}

export async function retry({
  name,
  json,
  ...grounds
}: CommonInput & { name: string; note?: string; by?: string }): Promise<ExitCode> {
  const reopened = await retryPhase(process.cwd(), name, grounds);

  present(json, reopened, ({ step }) =>
    step === null ? 'No step has failed or is blocked.' : oneLine(`Step ${step.step} (${step.name}) is pending again.`),
  );
  if (!json) tell(`Go on with: agentctl phase run ${shellWord(reopened.dir)}`);
  return EXIT.ok;
}

export async function status({ name, json }: CommonInput & { name?: string }): Promise<ExitCode> {
  if (name === undefined)
    present(json, { phases: await listPhases(process.cwd()) }, ({ phases }) => phaseListView(phases));
  else present(json, await phaseStatus(process.cwd(), name), phaseView);
  return EXIT.ok;
}
