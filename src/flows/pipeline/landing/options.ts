import type { Config } from '../../../config/config.ts';
import type { PlanBranch } from '../../../ledger/pipeline/plans.ts';
import { readOwnJson, writeAtomically } from '../../../system/files.ts';
import { homePath } from '../../../system/home.ts';

/** The flags of `pipeline run` that say how plans land. */
export interface LandingFlags {
  pr?: boolean | undefined;
  squash?: boolean | undefined;
}

/** Stored with each branch of a plan, because a decision on the board or through MCP starts a scheduler that has no flags. */
interface LandingRecord extends LandingFlags {
  /** The branch that is ready for a pull request, and the address of the one that has been opened. */
  head?: string;
  url?: string | undefined;
}

type BranchKey = Pick<PlanBranch, 'planId' | 'projectId'>;

const fileOf = ({ planId, projectId }: BranchKey) => homePath('pipeline', `${planId}-${projectId}.landing.json`);

export const landingRecordOf = (branch: BranchKey): LandingRecord => readOwnJson(fileOf(branch)) ?? {};

/** What is undefined stays as it was. */
export function updateLandingRecord(branch: BranchKey, changes: LandingRecord): void {
  const given = Object.entries(changes).filter(([, value]) => value !== undefined);
  if (given.length > 0)
    writeAtomically(fileOf(branch), JSON.stringify({ ...landingRecordOf(branch), ...Object.fromEntries(given) }));
}

/** A flag goes before the configuration. */
export function howToLand(
  { pr, squash }: LandingFlags,
  { pipeline }: Config,
): Pick<Config['pipeline'], 'land' | 'squash'> {
  const withoutPr = pr === false && pipeline.land === 'pr' ? 'branch' : pipeline.land;
  return { land: pr ? 'pr' : withoutPr, squash: squash ?? pipeline.squash };
}
