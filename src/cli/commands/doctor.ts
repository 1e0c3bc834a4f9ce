import { diagnose } from '../../project/doctor.ts';
import type { ExitCode } from '../../system/errors.ts';
import type { CommonInput } from '../define.ts';
import { presentDiagnosis } from '../views/diagnosis.ts';

export async function run({ json }: CommonInput): Promise<ExitCode> {
  return presentDiagnosis(await diagnose(process.cwd()), json);
}
