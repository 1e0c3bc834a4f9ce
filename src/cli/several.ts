import { findRunOrTask, type RunOrTask, racersHereNamed } from '../runs/find.ts';
import { AgentctlError, EXIT, type ExitCode } from '../system/errors.ts';
import { print, reportError } from './output.ts';

/* For commands that take several runs or tasks. */

/**
 * Every name is looked up before anything is done, so a bad one changes nothing. What is named twice counts once, and a
 * race that has no winner stands for all its tasks.
 */
export async function findAll(names: string[]): Promise<RunOrTask[]> {
  const found = new Map<string | number, RunOrTask>();
  for (const name of names) {
    const racers = racersHereNamed(name).map((task) => ({ task, run: undefined }));
    for (const named of racers.length > 0 ? racers : [await findRunOrTask(name)])
      found.set(named.task === undefined ? named.run.id : named.task.ref, named);
  }
  return [...found.values()];
}

/** An error of one does not hold back the others. Returns the first exit code that is not 0. */
export async function presentEach<Item>(
  items: Item[],
  json: boolean | undefined,
  present: (item: Item) => Promise<ExitCode>,
): Promise<ExitCode> {
  const exitCodes: ExitCode[] = [];
  for (const item of items) {
    if (!json && exitCodes.length > 0) print('');
    try {
      exitCodes.push(await present(item));
    } catch (error) {
      if (!(error instanceof AgentctlError) || items.length === 1) throw error;
      reportError(error, json);
      exitCodes.push(error.exitCode);
    }
  }
  return exitCodes.find((code) => code !== EXIT.ok) ?? EXIT.ok;
}
