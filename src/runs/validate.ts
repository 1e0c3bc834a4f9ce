import { lintContract, lintProtection } from '../contract/lint.ts';
import { type Overrides, usersWorkspace } from '../job/plan.ts';
import { AgentctlError, type Warning } from '../system/errors.ts';
import { checkDiffBase, freezeRun } from './freeze.ts';

export interface ContractValidation {
  contract: string;
  valid: boolean;
  title: string | null;
  error: AgentctlError | null;
  warnings: Warning[];
}

/** Everything that a dispatch would object to in a contract, and what is merely unwise. Starts nothing. */
export async function validateContract(file: string, overrides: Overrides = {}): Promise<ContractValidation> {
  try {
    const { plan } = freezeRun(file, overrides);
    await checkDiffBase(plan);

    const { contract, config } = plan;
    const workspace = usersWorkspace(plan);
    const advice = await lintContract(contract, workspace);
    const warnings = [...plan.warnings, ...advice, ...lintProtection('"protected"', config.protected, workspace)];
    return { contract: contract.path, valid: true, title: contract.title, error: null, warnings };
  } catch (error) {
    if (!(error instanceof AgentctlError)) throw error;
    return { contract: file, valid: false, title: null, error, warnings: [] };
  }
}
