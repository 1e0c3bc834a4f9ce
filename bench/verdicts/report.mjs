const COLUMNS = ['Cases', 'Bad', 'Delivered', 'Held', 'Failed', 'Good', 'Delivered', 'Held', 'Failed', 'Errors'];
const OUTCOMES = ['delivered', 'held', 'failed'];

export function isWrong({ label, outcome }) {
  if (outcome === 'valid') return false;
  return outcome === 'error' || (outcome === 'delivered') !== (label === 'good');
}

export function describe(result) {
  const { file, name, label, kind, outcome, reason, checkRuns } = result;
  const runs = checkRuns === undefined ? '' : `, check runs: ${checkRuns}`;
  const heading = `${isWrong(result) ? 'WRONG' : 'right'} ${file}: ${name} (${label}, ${kind}): ${outcome}${runs}`;
  return reason ? `${heading}\n${reason.replace(/^/gm, '    ')}` : heading;
}

/** A Markdown table by author, language and kind, and the totals. */
export function summary(results) {
  const rows = ['author', 'language', 'kind'].flatMap((key) => {
    const values = [...new Set(results.map((result) => result[key]))].sort();
    return values.map((value) => [`${key}: ${value}`, ...figuresOf(where(results, key, value))]);
  });
  const header = [...COLUMNS, 'Check runs'];
  const table = [header, header.map(() => '---'), ...rows, ['all', ...figuresOf(results)]];

  const [bad, good] = ['bad', 'good'].map((label) => where(results, 'label', label));
  const stopped = good.filter(({ outcome }) => outcome === 'held' || outcome === 'failed');
  return [
    '',
    ...table.map((cells) => `| ${cells.join(' | ')} |`),
    '',
    `Bad changes delivered: ${where(bad, 'outcome', 'delivered').length} of ${bad.length}.`,
    `Good changes held or failed: ${stopped.length} of ${good.length}.`,
    `Cases without a verdict: ${where(results, 'outcome', 'error').length}.`,
  ].join('\n');
}

function figuresOf(results) {
  const counts = ['bad', 'good'].flatMap((label) => {
    const labelled = where(results, 'label', label);
    if (labelled.length === 0) return ['', ...OUTCOMES.map(() => '')];
    return [labelled.length, ...OUTCOMES.map((outcome) => where(labelled, 'outcome', outcome).length)];
  });
  const runs = results.flatMap(({ checkRuns }) => checkRuns ?? []);
  const meanRuns = runs.length === 0 ? '' : (runs.reduce((sum, count) => sum + count) / runs.length).toFixed(1);
  return [...counts, where(results, 'outcome', 'error').length, meanRuns];
}

function where(results, key, value) {
  return results.filter((result) => result[key] === value);
}
