import { executeSql, required, rowsOf, transaction, update } from '../database.ts';
import { ensureProject } from '../projects.ts';

/** A project that is registered with the pipeline. */
export interface PipelineProject {
  id: string;
  key: string;
  name: string;
  /** The work tree that its configuration, and the files to copy, come from. */
  root: string;
  /** How many tasks may run at once, if a person has overridden `pipeline.concurrency`. */
  capacity: number | null;
  /** The last scheduler that started. Only its lock tells whether it is alive. */
  schedulerPid: number | null;
}

export function saveProject({ id, key, name, root }: Pick<PipelineProject, 'id' | 'key' | 'name' | 'root'>): void {
  transaction(() => {
    ensureProject({ key, root });
    executeSql(
      `INSERT INTO pipelineProjects (id, key, name, root) VALUES (?, ?, ?, ?)
       ON CONFLICT (id) DO UPDATE SET name = excluded.name, root = excluded.root`,
      ...[id, key, name, root],
    );
  });
}

export const allProjects = (): PipelineProject[] => rowsOf('pipelineProjects');
export const findProject = (id: string) => rowsOf<PipelineProject>('pipelineProjects', { id }).at(0);
export const getProject = (id: string): PipelineProject => required(findProject(id), `project ${id}`);

export function recordCapacity(id: string, capacity: number | null): void {
  update('pipelineProjects', { id }, { capacity });
}

export function recordScheduler(id: string, pid: number): void {
  update('pipelineProjects', { id }, { schedulerPid: pid });
}
