import { contractIn } from './world.js';

const DISPATCHES_A_TASK = 3;

/** One lead, who hands out task after task for as long as the storm lasts. */
export async function dispatchLane(world, project, lane, random) {
  for (let number = 0; world.isStormy; number++) {
    const keys = random.chance(0.25) ? { task_type: 'research' } : {};

    for (let dispatch = 1; dispatch <= DISPATCHES_A_TASK && world.isStormy; dispatch++) {
      const manner = random.chance(0.2) ? 'bad' : 'good';
      const contract = contractIn(project, `lane${lane}-${number}`, { manner, random, dispatch, ...keys });
      if ((await seeThrough(world, project, contract)).deliverable) break;
    }
    if (random.chance(0.2)) project.commitDraft();
  }
}

/** A lead whose command was killed cannot know how far it got, and repeats it. */
export async function seeThrough(world, project, contract) {
  let args = ['dispatch', contract, '--wait'];
  for (;;) {
    const ending = await world.command(project, args, 'cli');
    if (ending.resultHash !== undefined) return ending;

    if (ending.error?.code === 'STALE_RESULT') args = ['await', contract];
    else if (ending.exit !== null) throw new Error(`${args.join(' ')} gave ${JSON.stringify(ending)}`);
  }
}
