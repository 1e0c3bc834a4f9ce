import fs from 'node:fs';
import { sandbox } from './sandbox.js';

export const INDEX = 'phases/mvp/index.json';

/** Does step N by writing src/N.txt. `number` and `text` are there for whatever comes before it. */
export const STEP =
  "const text = prompt(); const number = /Write src\\/(\\d+)/.exec(text)[1]; fs.appendFileSync(process.env.SIGNALS + '/starts', number); signal('prompt' + number, text);";
export const DO_STEP =
  "const file = 'src/' + number + '.txt'; write(file, 'done\\n'); answer({ summary: 'Wrote ' + number + '.', modifiedFiles: [file] });";

export const stepFile = (number) =>
  `# Step ${number}\n\nWrite src/${number}.txt. Then update index.json and commit.\n\n## Acceptance Criteria\n\n\`\`\`bash\n# It is there.\ncd src\ngrep done \\\n  ${number}.txt\n\`\`\`\n`;

/** A project with the plan `mvp`, whose worker runs `before` and then, unless told otherwise, does its step. */
export function planned({ steps = 2, before = '', work = DO_STEP, files = {}, ...options } = {}) {
  const numbers = Array.from({ length: steps }, (_, number) => number);
  const index = { project: 'Demo', steps: numbers.map((step) => ({ step, name: `part-${step}`, status: 'pending' })) };

  const box = sandbox({
    ...options,
    files: {
      'README.md': '# Demo\n',
      'phases/index.json': JSON.stringify({ phases: [{ dir: 'mvp', status: 'pending' }] }, null, 2),
      [INDEX]: JSON.stringify(index, null, 2),
      ...Object.fromEntries(numbers.map((number) => [`phases/mvp/step${number}.md`, stepFile(number)])),
      ...files,
    },
  });
  box.worker(`${STEP}
    const editIndex = (change) => { const index = JSON.parse(fs.readFileSync('${INDEX}')); change(index, index.steps[number]); write('${INDEX}', JSON.stringify(index)); };
    ${before}
    ${work}`);

  return Object.assign(box, {
    runPhase: (...flags) => box.json(['phase', 'run', 'mvp', ...flags]),
    index: () => JSON.parse(box.read(INDEX)),
    statuses: () => box.index().steps.map(({ status }) => status),
    subjects: () => box.git('log', '--reverse', '--format=%s', 'main..HEAD').split('\n').filter(Boolean),
    starts: () => (box.has('../signals/starts') ? box.read('../signals/starts') : ''),
    hook: (name, script) => fs.writeFileSync(box.path(`.git/hooks/${name}`), `#!/bin/sh\n${script}\n`, { mode: 0o755 }),
  });
}

export const commitsOf = (...numbers) =>
  numbers.flatMap((number) => [`feat(mvp): step ${number} — part-${number}`, `chore(mvp): step ${number} output`]);
export const COMPLETED = 'chore(mvp): mark phase completed';
