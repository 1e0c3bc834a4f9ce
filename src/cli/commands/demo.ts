import { playDemo } from '../../demo/play.ts';
import { createScratch } from '../../demo/scratch.ts';
import type { DemoEvent } from '../../demo/stage.ts';
import { EXIT, type ExitCode } from '../../system/errors.ts';
import type { CommonInput } from '../define.ts';
import { present, print, tell } from '../output.ts';
import { stopRequests } from '../signals.ts';
import { demoEndingView, demoEventView } from '../views/demo.ts';

interface Input extends CommonInput {
  keep?: boolean;
}

export async function run({ json, keep = false }: Input): Promise<ExitCode> {
  const signal = stopRequests();
  const scratch = createScratch();
  const { project, home } = scratch;
  const events: DemoEvent[] = [];
  const onEvent = (event: DemoEvent) => (json ? events.push(event) : print(demoEventView(event)));

  try {
    await playDemo(scratch, { keep, signal, onEvent });
    present(json, { ok: true, kept: keep ? { project, home } : null, events }, demoEndingView);
    return EXIT.ok;
  } finally {
    if (keep) tell(`\nThe copy is kept. To look around:\n  cd "${project}"\n  AGENTCTL_HOME="${home}" agentctl status`);
  }
}
