import fs from 'node:fs';
import path from 'node:path';
import { orUndefined } from '../system/errors.ts';
import { RUNNERS } from './runners/index.ts';

const MAKEFILES = ['GNUmakefile', 'Makefile', 'makefile'];

/** `env`, with the variables that make runners list their tests. */
export function askingForNames(env: NodeJS.ProcessEnv, command: string, folder: string): NodeJS.ProcessEnv {
  // Setting a variable would put out a default such as `GOFLAGS ?= -tags=integration`, and so change which tests run.
  const makefiles = MAKEFILES.map((file) => orUndefined(() => fs.readFileSync(path.join(folder, file), 'utf8')) ?? '');
  const isFree = ([name]: [string, string]) => ![command, ...makefiles].some((text) => text.includes(name));

  const variables = RUNNERS.flatMap((runner) => Object.entries(runner.askForNames?.(env) ?? {}));
  return { ...env, ...Object.fromEntries(variables.filter(isFree)) };
}
