export const DRAFT = '.agentctl/drafts/sum';

/** A step that lint has nothing against. */
export const stepText = (work = 'Make it add.') =>
  [
    '---\nscope: [src/sum.js, test]\nexpect_red: true\n---\n# Sum',
    '## Read\n- `src/sum.js`',
    '## RED\n2 + 3 is 5.',
    `## GREEN\n${work}`,
    '## VERIFY\n```sh\nnode test/sum.test.js\n```',
    '## Report\nOne line.',
    '## Forbidden\nNo new files.\n',
  ].join('\n\n');

/** The files of a plan or draft, from entries that may each have a `text`. */
export function planFiles(folder, steps, rest = {}) {
  const entries = steps.map(({ text: _, ...entry }) => ({ name: `part-${entry.step}`, status: 'pending', ...entry }));
  const files = steps
    .filter(({ text }) => text !== null)
    .map(({ step, text = stepText() }) => [`${folder}/step${step}.md`, text]);
  return {
    [`${folder}/index.json`]: `${JSON.stringify({ ...rest, steps: entries }, null, 2)}\n`,
    ...Object.fromEntries(files),
  };
}
