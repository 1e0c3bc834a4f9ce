import { encodeName } from '../../system/file-names.ts';
import { printable } from '../../system/text.ts';
import { SEVERITIES, type Severity } from '../../workers/answer/answer.ts';
import type { LocatedFinding } from './findings.ts';

const RULES: Record<Severity, { level: 'error' | 'warning' | 'note'; meaning: string }> = {
  critical: { level: 'error', meaning: 'must be fixed before the change is merged' },
  high: { level: 'error', meaning: 'must be fixed before the change is merged' },
  medium: { level: 'warning', meaning: 'should be fixed' },
  low: { level: 'note', meaning: 'could be better' },
  info: { level: 'note', meaning: 'is worth knowing' },
};

/**
 * A review as a SARIF 2.1.0 log. GitHub refuses a result without a file and a line, so a finding that has none goes on the
 * first line of `fallbackFile`, or of its own file.
 */
export function sarifOf(findings: LocatedFinding[], fallbackFile: string, version: string) {
  const results = findings.map(({ severity, message, file, line }) => ({
    ruleId: ruleIdOf(severity),
    ruleIndex: SEVERITIES.indexOf(severity),
    level: RULES[severity].level,
    message: { text: asPlainText(file === null ? `About the change as a whole: ${message}` : message) },
    locations: [
      {
        physicalLocation: {
          artifactLocation: { uri: uriOf(file ?? fallbackFile), uriBaseId: '%SRCROOT%' },
          region: { startLine: line ?? 1 },
        },
      },
    ],
  }));

  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [{ tool: { driver: { name: 'agentctl review', version, rules: SEVERITIES.map(ruleOf) } }, results }],
  };
}

const ruleIdOf = (severity: Severity) => `review/${severity}`;

function ruleOf(severity: Severity) {
  const { level, meaning } = RULES[severity];
  return {
    id: ruleIdOf(severity),
    shortDescription: { text: `Review finding: ${severity}` },
    fullDescription: { text: `An agent reviewed the change, and found something that ${meaning}.` },
    help: { text: "This is a model's opinion, and no test has confirmed it. Read the code before you act on it." },
    defaultConfiguration: { level },
  };
}

/** By its bytes, since a file's name need not be UTF-8. */
function uriOf(file: string): string {
  const encode = (byte: number) => {
    const character = String.fromCharCode(byte);
    return /[\w./~-]/.test(character) ? character : `%${byte.toString(16).toUpperCase().padStart(2, '0')}`;
  };
  return Array.from(encodeName(file), encode).join('');
}

/** In a SARIF message, `[text](target)` is a link and `{0}` is a placeholder. */
function asPlainText(text: string): string {
  return printable(text)
    .replace(/[\\[\]]/g, '\\$&')
    .replace(/[{}]/g, '$&$&');
}
