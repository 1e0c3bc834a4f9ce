import { machineError } from '../system/errors.ts';
import { removeTree } from '../system/files.ts';
import { SCENES } from './scenes.ts';
import { copyExample, type Scratch } from './scratch.ts';
import { type DemoEvent, DemoSession } from './session.ts';

interface DemoOptions {
  keep: boolean;
  signal: AbortSignal;
  onEvent(event: DemoEvent): void;
}

/** Runs every scene in `scratch`, which is then removed however the demo ended, unless it is to be kept. */
export async function runDemo(scratch: Scratch, { keep, signal, onEvent }: DemoOptions): Promise<void> {
  const demo = new DemoSession(scratch, signal, onEvent);

  try {
    await copyExample(scratch);
    for (const [index, { title, run }] of SCENES.entries()) {
      onEvent({ type: 'scene', number: index + 1, title });
      await run(demo);
    }
  } catch (error) {
    await demo.cancelLiveRuns();
    throw signal.aborted ? machineError('INTERRUPTED', 'The demo was stopped.', 'Start again: agentctl demo') : error;
  } finally {
    if (!keep) removeTree(scratch.root);
  }
}
