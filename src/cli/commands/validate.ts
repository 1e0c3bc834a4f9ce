import { findContracts } from '../../contract/find.ts';
import { contractsFolderOf } from '../../project/contracts-folder.ts';
import { type Validation, validateContract } from '../../runs/validate.ts';
import { EXIT, type ExitCode, usageError } from '../../system/errors.ts';
import { displayPath } from '../../system/paths.ts';
import { oneLine, plural } from '../../system/text.ts';
import type { CommonInput } from '../define.ts';
import { print, printJson, reportError, warn } from '../output.ts';
import { FAIL, PASS } from '../views/style.ts';

interface Input extends CommonInput {
  contracts: string[];
  strict?: boolean;
  workspace?: string;
}

export async function run({ contracts, strict, workspace, json }: Input): Promise<ExitCode> {
  const found = await findContracts(
    contracts.length > 0 ? contracts : [contractsFolderOf(process.cwd())],
    process.cwd(),
  );
  const passes = ({ valid, warnings }: Validation) => valid && !(strict && warnings.length > 0);

  const validations: Validation[] = [];
  for (const { path } of found) validations.push(await validateContract(path, { workspace }));

  const failed = validations.filter((validation) => !passes(validation));
  const firstError = failed.find(({ error }) => error !== null)?.error;
  const strictError = usageError(
    'CONTRACT_WARNINGS',
    `${plural(failed.length, 'contract')} with warnings.`,
    'Mend them, or leave out --strict.',
  );
  const error = firstError ?? (failed.length > 0 ? strictError : undefined);

  if (json) {
    printJson({ valid: error === undefined, contracts: validations, error });
  } else {
    for (const validation of validations) show(validation, passes(validation));
    if (error === strictError) reportError(error, false);
  }
  return error?.exitCode ?? EXIT.ok;
}

function show({ contract, title, error, warnings }: Validation, passes: boolean): void {
  print(
    `${passes ? PASS : FAIL} ${oneLine(displayPath(contract), 1000)}${title === null ? '' : `  ${oneLine(title)}`}`,
  );
  warn(warnings);
  if (error !== null) reportError(error, false);
}
