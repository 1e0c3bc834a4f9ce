import { execute, select, transaction } from '../database.ts';
import { ensureProject } from '../projects.ts';

/** A project that is registered with the pipeline. */
export interface PipelineProject {
  id: string;
  key: string;
  name: string;
  /** The work tree that its configuration, and the files to copy, come from. */
  root: string;
  /** Set by hand, over the configuration's. */
  capacity: number | null;
  /** Of the last scheduler. Only its lock says whether it is alive. */
  schedulerPid: number | null;
}

export function saveProject({ id, key, name, root }: Pick<PipelineProject, 'id' | 'key' | 'name' | 'root'>): void {
  transaction(() => {
    ensureProject({ key, root });
    execute(
      `INSERT INTO pipelineProjects (id, key, name, root) VALUES (?, ?, ?, ?)
       ON CONFLICT (id) DO UPDATE SET name = excluded.name, root = excluded.root`,
      ...[id, key, name, root],
    );
  });
}

export function allProjects(): PipelineProject[] {
  return select<PipelineProject>('SELECT * FROM pipelineProjects ORDER BY rowid');
}

export function findProject(id: string): PipelineProject | undefined {
  return select<PipelineProject>('SELECT * FROM pipelineProjects WHERE id = ?', id)[0];
}

export function getProject(id: string): PipelineProject {
  const project = findProject(id);
  if (project === undefined) throw new Error(`project ${id} is not in the ledger`);
  return project;
}

export function recordCapacity(id: string, capacity: number | null): void {
  execute('UPDATE pipelineProjects SET capacity = ? WHERE id = ?', capacity, id);
}

export function recordScheduler(id: string, pid: number): void {
  execute('UPDATE pipelineProjects SET schedulerPid = ? WHERE id = ?', pid, id);
}
