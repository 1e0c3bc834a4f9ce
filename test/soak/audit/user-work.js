const MOST_LISTED = 5;

/** What the user had on disk, in the index and in commits must be there still, and nobody else may have committed it. */
export function auditUserWork(project) {
  const { name, onDisk, staged, commits } = project;
  const lost = Object.keys(onDisk).filter((file) => project.read(file) !== onDisk[file]);
  const history = project.git('rev-list', 'HEAD').split('\n');
  const touchingMine = project.git('rev-list', '--no-merges', 'HEAD', '--', 'mine').split('\n').filter(Boolean);

  return [
    ...(lost.length > 0 ? [`${name} lost the user's bytes in ${listSome(lost)}`] : []),
    ...Object.keys(staged)
      .filter((file) => project.ask('show', `:${file}`) !== staged[file])
      .map((file) => `${name} lost the staged version of ${file}`),
    ...commits.filter((commit) => !history.includes(commit)).map((commit) => `${name} lost the commit ${commit}`),
    ...touchingMine
      .filter((commit) => !commits.includes(commit))
      .map((commit) => `${name} has the user's uncommitted work in ${commit}`),
  ];
}

function listSome(files) {
  const more = files.length - MOST_LISTED;
  return files.slice(0, MOST_LISTED).join(', ') + (more > 0 ? ` and ${more} more` : '');
}
