import { expect } from 'vitest';
import { sandbox } from './sandbox.js';

/** Changes something in scope each time, and never makes the check pass. Other types change nothing. */
export const KEEPS_FAILING = `
  signal('prompt', prompt());
  if (taskType === 'review' || taskType === 'research') report();
  else if (taskType === 'implementation') { write('src/sum.js', \`export const sum = () => \${attempt};\\n\`); answer({ summary: 'Try ' + attempt, modifiedFiles: ['src/sum.js'] }); }
  else answer();`;

export const GOOD_SUM = 'export const sum = (a, b) => a + b;\n';

/** A project whose task core/sum has spent its implementation attempts. */
export async function exhausted({ maxAttempts = 1, ...contract } = {}) {
  const box = sandbox({ config: { maxAttempts } });
  box.worker(KEEPS_FAILING);

  const results = [];
  for (let attempt = 1; attempt <= maxAttempts; attempt++) results.push(await box.run(contract));
  expect(results.at(-1)).toMatchObject({ attempt: maxAttempts, next: { action: 'takeover' } });
  return { box, results };
}

export const refusedWith = (code) => ({ exit: 3, error: { code, hint: expect.stringContaining('agentctl') } });
