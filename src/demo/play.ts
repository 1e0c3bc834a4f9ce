import { machineError } from '../system/errors.ts';
import { removeTree } from '../system/files.ts';
import { falseClaim, honestFix } from './scenes/attempts.ts';
import { contract } from './scenes/contract.ts';
import { forgery } from './scenes/forgery.ts';
import { cap, delivery, takeover } from './scenes/takeover.ts';
import { copyExample, type Scratch } from './scratch.ts';
import { type DemoEvent, type Scene, Stage } from './stage.ts';

/** The forgery stays last, since it leaves a result that no longer verifies. */
const SCENES: Scene[] = [contract, falseClaim, honestFix, cap, takeover, delivery, forgery];

interface DemoOptions {
  keep: boolean;
  signal: AbortSignal;
  onEvent(event: DemoEvent): void;
}

/** Plays every scene in `scratch`, which is then removed however the demo ended, unless it is to be kept. */
export async function playDemo(scratch: Scratch, { keep, signal, onEvent }: DemoOptions): Promise<void> {
  const stage = new Stage(scratch, signal, onEvent);

  try {
    await copyExample(scratch);
    for (const [index, { title, play }] of SCENES.entries()) {
      onEvent({ type: 'scene', number: index + 1, title });
      await play(stage);
    }
  } catch (error) {
    await stage.cancelLiveRuns();
    throw signal.aborted ? machineError('INTERRUPTED', 'The demo was stopped.', 'Start again: agentctl demo') : error;
  } finally {
    if (!keep) removeTree(scratch.root);
  }
}
