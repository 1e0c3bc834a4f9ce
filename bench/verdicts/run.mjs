// Runs scripted changes, good and bad, through the built command, and reports the wrong verdicts. See README.md.
import os from 'node:os';
import path from 'node:path';
import { Command, InvalidArgumentError, Option } from 'commander';
import { AGENTCTL } from '../support/project.mjs';
import { loadCorpus, matching } from './corpus.mjs';
import { dispatch, prove, validate } from './judge.mjs';
import { requirePrograms } from './programs.mjs';
import { withProject } from './project.mjs';
import { describe, isWrong, summary } from './report.mjs';
import { sampleOf } from './sample.mjs';

const command = new Command('npm run bench:verdicts --')
  .argument('[words...]', 'only the cases whose file, label, kind or name holds every word')
  .option('--jobs <count>', 'how many cases run at once', parseCount, os.availableParallelism())
  .option('--bin <path>', 'the bin/agentctl.js of another build', (file) => path.resolve(file), AGENTCTL[1])
  .option('--prove', 'commit each change on a branch, and judge it with `agentctl prove`')
  .addOption(new Option('--validate', 'only confirm that the checks exit 0 after each change').conflicts('prove'))
  .option('--sample', 'a fixed spread of quick cases; exits 1 on any wrong verdict')
  .option('--verbose', 'print the right verdicts too')
  .parse();

try {
  process.exitCode = await main(command.args, command.opts());
} catch (error) {
  console.error(error.message);
  process.exitCode = 2;
}

async function main(words, options) {
  const corpus = await loadCorpus();
  const cases = matching(options.sample ? sampleOf(corpus) : corpus, words);
  requirePrograms(cases);

  const judge = options.validate ? validate : options.prove ? prove : dispatch;
  const waiting = cases.values();
  const results = [];

  async function judgeWaitingCases() {
    for (const item of waiting) {
      const judging = withProject(item, (project) => judge(project, item, options.bin));
      const result = { ...item, ...(await judging.catch(({ message }) => ({ outcome: 'error', reason: message }))) };
      results.push(result);
      if (options.verbose || isWrong(result)) console.log(describe(result));
    }
  }
  await Promise.all(Array.from({ length: options.jobs }, judgeWaitingCases));

  const errors = results.filter(({ outcome }) => outcome === 'error').length;
  console.log(options.validate ? `${cases.length - errors} of ${cases.length} cases are valid.` : summary(results));
  return errors > 0 || (options.sample && results.some(isWrong)) ? 1 : 0;
}

function parseCount(text) {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number, 1 or more.');
  return Number(text);
}
