import { MOST_CONCURRENCY } from '../../../config/sections.ts';
import { transaction } from '../../../ledger/database.ts';
import { type PipelineProject, recordCapacity } from '../../../ledger/pipeline/projects.ts';
import { refuseIfNested } from '../../../runs/nesting.ts';
import { usageError } from '../../../system/errors.ts';
import type { Actor } from '../actor.ts';
import { type Capacity, capacityOf } from '../advance.ts';
import { emit } from '../events.ts';
import { configOf } from '../projects.ts';

/** Takes effect at once, and stops nothing that is running. Null goes back to `pipeline.concurrency`. */
export function setCapacity(project: PipelineProject, max: number | null, { by, reason }: Actor): Capacity {
  refuseIfNested('change the capacity');
  if (max !== null && max > MOST_CONCURRENCY)
    throw usageError('USAGE', `The capacity can be at most ${MOST_CONCURRENCY}.`, 'Choose a lower one.');

  const config = configOf(project);
  return transaction(() => {
    recordCapacity(project.id, max);
    const capacity = capacityOf(project.id, config);
    emit('system:capacity_changed', { projectId: project.id }, { max: capacity.max, by, reason: reason ?? null });
    return capacity;
  });
}
