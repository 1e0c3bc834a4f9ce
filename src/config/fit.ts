import { PathFitter } from '../contract/fit.ts';
import type { Notice } from '../system/errors.ts';
import type { Config } from './schema.ts';

/** Reads the configuration's paths as a contract's are read: by what the workspace holds. */
export function fitConfig<Loaded extends { config: Config; warnings: Notice[] }>(
  loaded: Loaded,
  workspace: string | undefined,
): Loaded {
  if (workspace === undefined) return loaded;

  const { config } = loaded;
  const paths = new PathFitter(workspace);
  const fitted: Config = {
    ...config,
    protected: paths.fit('"protected"', config.protected, { protects: true }),
    ignore: paths.fit('"ignore"', config.ignore),
    testPatterns: paths.fit('"testPatterns"', config.testPatterns),
    pipeline: { ...config.pipeline, copy: paths.fit('"pipeline.copy"', config.pipeline.copy) },
    phases: { ...config.phases, reading: paths.fit('"phases.reading"', config.phases.reading) },
  };
  return { ...loaded, config: fitted, warnings: [...loaded.warnings, ...paths.warnings] };
}
