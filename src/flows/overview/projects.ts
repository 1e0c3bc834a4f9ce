import path from 'node:path';
import { allProjects } from '../../ledger/pipeline/projects.ts';
import type { Project } from '../../ledger/projects.ts';
import { knownProjects } from '../../ledger/projects.ts';
import { noticeMove, projectOf } from '../../project/identity.ts';
import { isFolder } from '../../system/paths.ts';
import { allSessions, type Session } from '../longrun/session.ts';
import { Reading } from './reading.ts';

export interface NamedProject extends Project {
  name: string;
}

/** Every project in the ledger, under the name that the pipeline knows it by, else that of its folder. */
export function namedProjects(): NamedProject[] {
  const names = new Map(allProjects().map(({ key, name }) => [key, name]));
  return knownProjects().map(({ key, root }) => ({ key, root, name: names.get(key) ?? path.basename(root) }));
}

/** Without those that were deleted, or replaced by a new clone. */
export async function presentProjects(reading = new Reading()): Promise<NamedProject[]> {
  noticeMove();
  const isPresent = ({ key, root }: Project) => isFolder(root) && projectOf(root).key === key;
  const found = namedProjects().map((project) => reading.from(project.root, () => [project].filter(isPresent)));
  return (await Promise.all(found)).flat();
}

export function projectNameOf(projectKey: string): string {
  return namedProjects().find(({ key }) => key === projectKey)?.name ?? '';
}

export function readableSessions(reading: Reading): Promise<Session[]> {
  return reading.from('the long runs', () => allSessions((error) => reading.note('the long runs', error)));
}
