import { parse, type ValueNode } from '@humanwhocodes/momoa';
import type { Diagnostics } from '../contract/problems.ts';
import type { SourceEntry, SourceNode } from '../contract/settings.ts';
import { messageOf } from '../system/errors.ts';
import { keyOf } from '../system/json/source.ts';
import { oneLine } from '../system/text.ts';

/** The entries of a JSON object that may have comments and trailing commas. Empty if a problem was reported. */
export function readJson(text: string, diagnostics: Diagnostics): SourceEntry[] {
  if (text.trim() === '') return [];

  try {
    const root = convert(parse(text, { mode: 'jsonc', allowTrailingCommas: true }).body);
    if (root.kind === 'mapping') return root.entries;

    diagnostics.problem(root.line, 'The configuration is not a JSON object.', 'Write { "key": value, ... }.');
  } catch (error) {
    const line = error instanceof Error && 'line' in error ? Number(error.line) : 1;
    const fix =
      'Look for a missing comma or bracket, quotes that are not straight double ones, or a backslash that is not doubled.';
    diagnostics.problem(line, `This is not valid JSON: ${oneLine(messageOf(error))}`, fix);
  }
  return [];
}

function convert(node: ValueNode): SourceNode {
  const { line } = node.loc.start;

  if (node.type === 'Array') return { kind: 'list', line, items: node.elements.map(({ value }) => convert(value)) };
  if (node.type !== 'Object') return { kind: 'scalar', line, value: 'value' in node ? node.value : null };

  const entries = node.members.map((member) => ({
    key: keyOf(member),
    line: member.name.loc.start.line,
    value: convert(member.value),
  }));
  return { kind: 'mapping', line, entries };
}
