import { type MemberNode, parse, type ValueNode } from '@humanwhocodes/momoa';
import { type AgentctlError, messageOf, usageError } from '../errors.ts';
import { isJsonObject } from '../files.ts';
import { displayPath } from '../paths.ts';
import { oneLine } from '../text.ts';

/** A JSON document as it was written. */
export interface JsonSource {
  text: string;
  root: ValueNode;
  /** Where each object and array of the value came from, so that it is recognised wherever an edit moves it. */
  origins: WeakMap<object, ValueNode>;
}

const DEEPEST_NESTING = 200;

export function keyOf({ name }: MemberNode): string {
  return name.type === 'String' ? name.value : name.name;
}

/** The line of a top-level key, or 1. */
export function lineOfKey(source: JsonSource | null | undefined, key: string): number {
  const members = source?.root.type === 'Object' ? source.root.members : [];
  return members.find((member) => keyOf(member) === key)?.loc.start.line ?? 1;
}

/** Strict JSON only: a comment or a repeated key would be lost on writing, unless the text is edited in place. */
export function parseSource(
  text: string,
  file: string,
  { allowRepeatedKeys = false } = {},
): { value: unknown; source: JsonSource } {
  const { root, value } = parseStrictly(text, file);
  const origins: JsonSource['origins'] = new WeakMap();

  const visit = (node: ValueNode, part: unknown, depth: number): void => {
    if (depth > DEEPEST_NESTING) throw tooDeep(file, node.loc.start.line);

    if (node.type === 'Array' && Array.isArray(part)) {
      origins.set(part, node);
      for (const [index, element] of node.elements.entries()) visit(element.value, part[index], depth + 1);
    } else if (node.type === 'Object' && isJsonObject(part)) {
      origins.set(part, node);
      if (!allowRepeatedKeys) refuseRepeatedKeys(node.members, file);
      for (const member of node.members) visit(member.value, part[keyOf(member)], depth + 1);
    }
  };

  visit(root, value, 0);
  return { value, source: { text, root, origins } };
}

function parseStrictly(text: string, file: string): { root: ValueNode; value: unknown } {
  try {
    return { root: parse(text, { mode: 'json' }).body, value: JSON.parse(text) };
  } catch (error) {
    if (error instanceof RangeError) throw tooDeep(file, 1);

    const reason = oneLine(messageOf(error)).replace(/ \(\d+:\d+\)$/, '');
    const fix =
      'Look for a comment, a missing or trailing comma, a missing bracket, or a backslash that is not doubled';
    throw invalidJson(file, lineOfError(error, text), `This is not valid JSON: ${reason}`, fix);
  }
}

/** Momoa gives a line, except at the end of input. What only `JSON.parse` refuses, such as a line break in a string, comes with a position. */
function lineOfError(error: unknown, text: string): number {
  if (error instanceof Error && 'line' in error && !error.message.includes('end of input')) return Number(error.line);

  const position = /at position (\d+)/.exec(messageOf(error))?.[1];
  return text.slice(0, Number(position ?? text.length)).split('\n').length;
}

function refuseRepeatedKeys(members: MemberNode[], file: string): void {
  const lines = new Map<string, number>();

  for (const member of members) {
    const key = keyOf(member);
    const { line } = member.loc.start;
    if (lines.has(key)) {
      const message = `The key "${oneLine(key, 100)}" is already on line ${lines.get(key)}.`;
      throw invalidJson(file, line, message, 'Keep one of the two');
    }
    lines.set(key, line);
  }
}

function tooDeep(file: string, line: number): AgentctlError {
  return invalidJson(file, line, `Values are nested more than ${DEEPEST_NESTING} deep.`, 'Flatten them');
}

function invalidJson(file: string, line: number, message: string, fix: string): AgentctlError {
  const hint = `The file was not changed. ${fix}, and repeat the command.`;
  return usageError('JSON_INVALID', `${displayPath(file)}:${line}: ${message}`, hint);
}
