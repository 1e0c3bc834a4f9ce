import { slugify } from '../../contract/draft.ts';
import { normalizeText } from '../../system/decode.ts';

export interface DraftedStep {
  step: number;
  name: string;
  /** The whole step file. */
  text: string;
}

/** A line such as `=== step 0: parser ===`, or `=== end ===`. */
const MARKER = /^[ \t]*={3,}[ \t]*(?:step[ \t]*(\d{1,6})\b(.*?)|end[ \t]*)(?<!=)={3,}[ \t]*$/gim;

/** The steps in an architect's report, or what is wrong with it. Text outside the markers is passed over. */
export function readReport(report: string): { steps: DraftedStep[] } | { flaw: string } {
  const text = normalizeText(report);
  const markers = [...text.matchAll(MARKER)];

  const steps = markers.flatMap(({ 0: line, 1: number, 2: title = '', index }, position) => {
    if (number === undefined) return [];

    const content = text.slice(index + line.length, markers[position + 1]?.index).trim();
    return { step: Number(number), name: slugify(title), text: `${content}\n` };
  });

  if (steps.length === 0) return { flaw: 'It has no line of the form "=== step 0: name ===".' };

  const lastWithNumber = new Map(steps.map((drafted) => [drafted.step, drafted]));
  const repeated = steps.find((drafted) => lastWithNumber.get(drafted.step) !== drafted);
  return repeated === undefined ? { steps } : { flaw: `Two steps have the number ${repeated.step}.` };
}
