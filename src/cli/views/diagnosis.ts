import type { Diagnosis, DoctorCheck } from '../../project/doctor.ts';
import { EXIT, type ExitCode } from '../../system/errors.ts';
import { oneLine } from '../../system/text.ts';
import { present } from '../output.ts';
import { FAIL, PASS, style } from './style.ts';

const MARKS: Record<DoctorCheck['status'], string> = {
  ok: PASS,
  absent: style.dim('-'),
  warning: style.yellow('!'),
  failed: FAIL,
};
const NAME_WIDTH = 15;

export function presentDiagnosis(diagnosis: Diagnosis, json: boolean | undefined): ExitCode {
  present(json, diagnosis, ({ checks }) => checks.flatMap(findingView).join('\n'));
  return diagnosis.ok ? EXIT.ok : EXIT.machine;
}

function findingView({ name, status, detail, hint }: DoctorCheck): string[] {
  const line = `${MARKS[status]} ${`${oneLine(name)} `.padEnd(NAME_WIDTH)}${oneLine(detail, 1000)}`;
  return hint ? [line, `  ${' '.repeat(NAME_WIDTH)}${style.dim(oneLine(hint, 1000))}`] : [line];
}
