import { seeThrough } from './dispatches.js';
import { contractIn } from './world.js';

/** Enough files that an undo can be killed between the first and the last. */
const NOTES = 100;

/**
 * One lead, whose every worker ruins the user's uncommitted work, and who undoes that. The repository is the lead's
 * alone: another lead's run would take the ruined files for the user's own.
 */
export async function undoLane(world, random) {
  const project = world.addProject('lead');
  for (let number = 0; number < NOTES; number++) project.edit(`mine/notes/${number}.txt`, 'not committed');

  // The last round comes after the storm, so that at least one run is judged on its work and not on a kill.
  for (let number = 0, isLast = false; !isLast; number++) {
    isLast = !world.isStormy;
    const task = `stray-${number}`;
    await seeThrough(world, project, contractIn(project, task, { manner: 'stray', random }));

    // A repeated dispatch follows an interrupted run with a second one.
    const { history } = await world.command(project, ['task', 'show', task]);
    for (const { runId } of history.toReversed()) await undo(world, project, runId);
  }
}

async function undo(world, project, runId) {
  for (;;) {
    const ending = await world.command(project, ['undo', runId], 'undo');
    if (ending.exit === 0) return;
    if (ending.exit !== null) throw new Error(`${project.name}: undo ${runId} gave ${JSON.stringify(ending)}`);
  }
}
