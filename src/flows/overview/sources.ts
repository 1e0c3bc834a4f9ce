import path from 'node:path';
import { locate } from '../../git/locate.ts';
import { allProjects } from '../../ledger/pipeline/projects.ts';
import { knownProjects, type Project } from '../../ledger/projects.ts';
import { projectOf, recordMoveOfCurrentProject } from '../../project/identity.ts';
import { forAnyFolder } from '../../system/any-folder.ts';
import { toAgentctlError } from '../../system/errors.ts';
import { ifPresent } from '../../system/files.ts';
import { originOf } from '../../system/worktree-folders.ts';
import { allSessions, type LongrunRecord } from '../longrun/record.ts';
import { isPresent } from '../pipeline/projects.ts';
import { withDistinctNames } from './project-names.ts';

export interface UnreadableSource {
  source: string;
  reason: string;
}

type Found<Item> = Item | Item[] | Promise<Item[]>;

/** Reads many sources. One that cannot be read is listed in `unread`, and does not hide the others. */
export class SourceReader {
  readonly unread: UnreadableSource[] = [];

  async read<Item>(source: string, read: () => Found<Item>): Promise<Item[]> {
    try {
      const found = await read();
      return Array.isArray(found) ? found : [found];
    } catch (error) {
      this.#recordFailure(source, error);
      return [];
    }
  }

  /** Reads each source in turn, and joins their items. */
  async readEach<Source, Item>(
    sources: Source[],
    nameOf: (source: Source) => string,
    read: (source: Source) => Found<Item>,
  ): Promise<Item[]> {
    const items: Item[] = [];
    for (const source of sources) items.push(...(await this.read(nameOf(source), () => read(source))));
    return items;
  }

  async readLongruns<Item>(read: (session: LongrunRecord) => Found<Item>): Promise<Item[]> {
    const source = 'the long runs';
    const sessions = await this.read(source, () => allSessions((error) => this.#recordFailure(source, error)));
    return this.readEach(sessions, ({ root }) => `the long run of ${root}`, read);
  }

  #recordFailure(source: string, error: unknown): void {
    const { message, hint } = toAgentctlError(error);
    this.unread.push({ source, reason: `${message} ${hint}` });
  }
}

export interface NamedProject extends Project {
  name: string;
}

/** Every project in the ledger, under the name that the pipeline knows it by, else that of its folder. No two names are alike. */
export function namedProjects(): NamedProject[] {
  const names = new Map(allProjects().map(({ key, name }) => [key, name]));
  const named = knownProjects().map(({ key, root }) => ({ key, root, name: names.get(key) ?? path.basename(root) }));
  return withDistinctNames(named);
}

/** Leaves out the projects that were deleted, or replaced by a new clone. */
export async function presentProjects(reader = new SourceReader()): Promise<NamedProject[]> {
  recordMoveOfCurrentProject();
  const rootOf = ({ root }: Project) => root;
  return reader.readEach(namedProjects(), rootOf, (project) => [project].filter(isPresent));
}

/** Puts the current folder's project first, with that folder as its root. One that has had no run must be a repository. */
export function withCurrentProject(projects: NamedProject[]): NamedProject[] {
  const folder = ifPresent(() => originOf(process.cwd()));
  if (folder === undefined) return projects;

  const { key, root } = projectOf(folder);
  const known = projects.find((project) => project.key === key);
  if (known === undefined && locate(folder).git === null) return projects;

  const current = { key, root: folder, name: known?.name ?? path.basename(root) };
  return withDistinctNames([current, ...projects.filter((project) => project !== known)]);
}

/** `view` with commands that work in any folder, and not only in its project's. */
export function withCommandsOf<View extends object>(projectKey: string, view: View, workTree?: string): View {
  const project = knownProjects().find(({ key }) => key === projectKey);
  return project ? forAnyFolder(view, { root: project.root, workTree }) : view;
}

export function projectNameOf(projectKey: string): string {
  return namedProjects().find(({ key }) => key === projectKey)?.name ?? '';
}
