import { isByLead } from '../ledger.js';

/** A lead stops at a deliverable run, so its file must still be as that run wrote it. Flows are asked as they end. */
export function auditDeliveries({ projects }, runs) {
  return runs
    .filter((run) => isByLead(run) && run.result.deliverable && run.taskType === 'implementation')
    .flatMap(({ id, root, taskId }) => {
      const file = `src/${taskId}.txt`;
      const content = projects.find((project) => project.root === root).read(file);
      if (content === `done by ${id}\n`) return [];

      return `Run ${id} delivered ${file}, which ${content === undefined ? 'is gone' : `reads ${JSON.stringify(content)}`}`;
    });
}
