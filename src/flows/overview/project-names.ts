import path from 'node:path';

interface Named {
  name: string;
  root: string;
}

/**
 * Adds to each name that several projects share as much of the folders above as tells them apart: `api (work)` and
 * `api (personal)`. Of those that had the same folder, which are given oldest first, all but the last get a number.
 */
export function withDistinctNames<Project extends Named>(projects: Project[]): Project[] {
  return projects.map((project) => {
    const namesakes = projects.filter(({ name }) => name === project.name);
    const inSameFolder = namesakes.filter(({ root }) => root === project.root);
    const elsewhere = namesakes.filter(({ root }) => root !== project.root);

    const details = [
      ...(elsewhere.length > 0 ? [distinctFolders(project, elsewhere)] : []),
      ...(inSameFolder.at(-1) === project ? [] : [`earlier clone ${inSameFolder.indexOf(project) + 1}`]),
    ];
    return details.length === 0 ? project : { ...project, name: `${project.name} (${details.join(', ')})` };
  });
}

function distinctFolders(project: Named, others: Named[]): string {
  const lastFolders = ({ name, root }: Named, count: number) =>
    (path.basename(root) === name ? path.dirname(root) : root).split(path.sep).slice(-count).join(path.sep);

  const depth = project.root.split(path.sep).length;
  for (let count = 1; count < depth; count++) {
    const own = lastFolders(project, count);
    if (own !== '' && others.every((other) => lastFolders(other, count) !== own)) return own;
  }
  return project.root;
}
