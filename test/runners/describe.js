/** The counts and names of a check's run, in the form that the cases have. */
export function described({ tests, names }) {
  const lines = names?.tests.map(({ name, status, isFile }) => `${status} ${isFile ? 'file ' : ''}${name}`);
  return [tests && Object.values(tests), names && { covers: names.covers, tests: lines.sort() }];
}
