import { execFileSync } from 'node:child_process';
import { beforeAll } from 'vitest';
import { testRepositoryFormat } from '../support/repository-format.js';

beforeAll(() => {
  const [version] = /\d+\.\d+/.exec(execFileSync('git', ['--version'], { encoding: 'utf8' }));
  if (version.localeCompare('2.45', 'en', { numeric: true }) < 0)
    throw new Error(`Git ${version} has no reftable. Put git 2.45 or newer on PATH.`);
});

testRepositoryFormat(['--ref-format=reftable']);
