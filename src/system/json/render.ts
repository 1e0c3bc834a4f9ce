import type { ArrayNode, ObjectNode, ValueNode } from '@humanwhocodes/momoa';
import { groupBy } from '../collections.ts';
import { isJsonObject, type JsonObject } from '../files.ts';
import { type JsonSource, keyOf } from './source.ts';

export interface JsonLayout {
  newline: string;
  /** One level of indentation. Empty for a document on a single line. */
  indent: string;
  source: JsonSource | null;
}

/** The white space of an object or array: after its opening bracket, around each comma, and before its closing one. */
interface Spacing {
  open: string;
  comma: string;
  close: string;
}

/** `value` as JSON. Whatever is the same as in the source is copied from there, character for character. */
export function renderJson(value: unknown, layout: JsonLayout): string {
  return render(value, layout.source?.root, '', layout);
}

function render(value: unknown, nodeAtSamePlace: ValueNode | undefined, margin: string, layout: JsonLayout): string {
  const node = originOf(value, layout) ?? nodeAtSamePlace;
  if (node !== undefined && isUnchanged(value, node)) return sourceText(startOf(node), endOf(node), layout);

  if (Array.isArray(value)) return renderArray(value, node?.type === 'Array' ? node : undefined, margin, layout);
  if (isJsonObject(value) && typeof value.toJSON !== 'function')
    return renderObject(value, node?.type === 'Object' ? node : undefined, margin, layout);
  return JSON.stringify(value) ?? 'null';
}

function renderArray(items: unknown[], node: ArrayNode | undefined, margin: string, layout: JsonLayout): string {
  if (items.length === 0) return '[]';

  const spacing = spacingOf(node, margin, layout);
  const matches = matchItemsToNodes(items, node?.elements.map(({ value }) => value) ?? [], layout);
  const parts = Array.from(items, (item, index) => render(item, matches[index], marginIn(spacing, margin), layout));
  return `[${spacing.open}${parts.join(spacing.comma)}${spacing.close}]`;
}

function renderObject(object: JsonObject, node: ObjectNode | undefined, margin: string, layout: JsonLayout): string {
  const members = new Map(node?.members.map((member) => [keyOf(member), member]));
  const keys = orderKeys(keysOf(object), [...members.keys()]);
  if (keys.length === 0) return '{}';

  const spacing = spacingOf(node, margin, layout);
  const first = node?.members[0];
  const colon = first ? sourceText(endOf(first.name), startOf(first.value), layout) : layout.indent ? ': ' : ':';

  const parts = keys.map((key) => {
    const member = members.get(key);
    const label = member ? sourceText(startOf(member), startOf(member.value), layout) : JSON.stringify(key) + colon;
    return label + render(object[key], member?.value, marginIn(spacing, margin), layout);
  });
  return `{${spacing.open}${parts.join(spacing.comma)}${spacing.close}}`;
}

/** Old keys keep the file's order, which JavaScript forgets for integer-like ones. A new key stays before the old key that follows it. */
function orderKeys(keys: string[], inFile: string[]): string[] {
  const old = new Set(inFile);
  const groups = new Map<string, string[]>();
  const last: string[] = [];
  let waiting: string[] = [];

  for (const key of keys) {
    if (old.has(key)) {
      groups.set(key, [...waiting, key]);
      waiting = [];
    } else {
      (/^\d+$/.test(key) ? last : waiting).push(key);
    }
  }
  return [...inFile.flatMap((key) => groups.get(key) ?? []), ...waiting, ...last];
}

/** The source node of each item: the one that it was parsed from, else an equal one, else the next unused one. */
function matchItemsToNodes(items: unknown[], nodes: ValueNode[], layout: JsonLayout): (ValueNode | undefined)[] {
  const origins = items.map((item) => originOf(item, layout));
  const taken = new Set(origins);

  const contentOf = (node: ValueNode) => JSON.stringify(JSON.parse(sourceText(startOf(node), endOf(node), layout)));
  const byContent = groupBy(nodes.filter((node) => !taken.has(node)).reverse(), contentOf);

  const matches = items.map((item, index) => origins[index] ?? byContent.get(JSON.stringify(item))?.pop());
  const matched = new Set(matches);
  const left = nodes.filter((node) => !matched.has(node)).reverse();
  return matches.map((node) => node ?? left.pop());
}

function isUnchanged(value: unknown, node: ValueNode): boolean {
  if (node.type === 'Array') {
    const isSameSize = Array.isArray(value) && value.length === node.elements.length;
    return isSameSize && node.elements.every((element, index) => isUnchanged(value[index], element.value));
  }
  if (node.type === 'Object') {
    const isSameSize = isJsonObject(value) && keysOf(value).length === node.members.length;
    return isSameSize && node.members.every((member) => isUnchanged(value[keyOf(member)], member.value));
  }
  return value === ('value' in node ? node.value : null);
}

function spacingOf(node: ArrayNode | ObjectNode | undefined, margin: string, layout: JsonLayout): Spacing {
  const children = node?.type === 'Array' ? node.elements.map(({ value }) => value) : (node?.members ?? []);
  const [first, second] = children;

  if (node === undefined || first === undefined) {
    const lineAt = (indentation: string) => (layout.indent === '' ? '' : layout.newline + indentation);
    return { open: lineAt(margin + layout.indent), comma: `,${lineAt(margin + layout.indent)}`, close: lineAt(margin) };
  }

  const open = sourceText(startOf(node) + 1, startOf(first), layout);
  return {
    open,
    comma: second ? sourceText(endOf(first), startOf(second), layout) : `,${open || (layout.indent && ' ')}`,
    close: sourceText(endOf(children.at(-1) ?? first), endOf(node) - 1, layout),
  };
}

function marginIn({ open }: Spacing, outerMargin: string): string {
  return /[\r\n]([ \t]*)$/.exec(open)?.[1] ?? outerMargin;
}

function keysOf(object: JsonObject): string[] {
  return Object.keys(object).filter((key) => object[key] !== undefined);
}

function originOf(value: unknown, { source }: JsonLayout): ValueNode | undefined {
  return typeof value === 'object' && value !== null ? source?.origins.get(value) : undefined;
}

function sourceText(start: number, end: number, { source }: JsonLayout): string {
  return source?.text.slice(start, end) ?? '';
}

const startOf = ({ loc }: Pick<ValueNode, 'loc'>): number => loc.start.offset;
const endOf = ({ loc }: Pick<ValueNode, 'loc'>): number => loc.end.offset;
