import { splitContract } from '../../contract/frontmatter.ts';
import { type KeySet, resolveKey, suggestKey } from '../../contract/keys.ts';
import { Diagnostics, InvalidFileError } from '../../contract/problems.ts';
import { FRONTMATTER_KEYS, type Frontmatter, frontmatterSchema } from '../../contract/schema.ts';
import { readSettings } from '../../contract/settings.ts';

const FENCE = '---';
const KEY_LINE = /^(\s*)["']?([\p{L}_$][\p{L}\p{N}_ .-]*?)(?:["']|(?<! ))\s*[:：=]/u;

/** A slip in these keys would drop a protection, a check or the proof of RED without a word. */
const VITAL_KEYS: KeySet = {
  known: ['expect_red', 'out_of_scope', 'verify'],
  guesses: { expect_fail: 'expect_red', expect_failure: 'expect_red', require_red: 'expect_red' },
};

const STEP_KEYS: KeySet = {
  known: ['scope', 'out_of_scope', 'verify', 'expect_red', 'timeout_seconds'],
  guesses: VITAL_KEYS.guesses,
  below: FRONTMATTER_KEYS.below,
};

/** A step file is free Markdown: it may start with a rule, or with another tool's frontmatter that is not even YAML. */
export function splitStep(text: string, file: string): { values: Frontmatter; body: string } {
  const lines = text.split('\n');
  const opening = lines.findIndex((line) => line.trim() !== '');
  if (lines[opening]?.trim() !== FENCE) return { values: {}, body: text };

  const closing = lines.findIndex((line, index) => index > opening && line.trimEnd() === FENCE);
  const inside = lines.slice(opening + 1, closing === -1 ? undefined : closing);
  if (!KEY_LINE.test(inside.find((line) => /^\s*[^\s#]/.test(line)) ?? '')) return { values: {}, body: text };

  const own = withoutForeignKeys(inside);
  const body = closing === -1 ? text : lines.slice(closing + 1).join('\n');
  if (own.every((line) => line === '')) return { values: {}, body: /^\s*(#|$)/.test(inside[0] ?? '') ? text : body };

  const diagnostics = new Diagnostics(file);
  const frontmatter = [...lines.slice(0, opening + 1), ...own, closing === -1 ? '' : FENCE, ''].join('\n');
  const entries = splitContract(frontmatter, diagnostics)?.entries ?? [];
  const { values } = readSettings(entries, STEP_KEYS, frontmatterSchema, diagnostics);

  if (diagnostics.problems.length > 0) throw new InvalidFileError('STEP_INVALID', diagnostics.problems);
  return { values, body };
}

function isStepKey(key: string): boolean {
  return resolveKey(key, STEP_KEYS) !== undefined || suggestKey(key, VITAL_KEYS) !== undefined;
}

/** Blanks them, so that every line keeps its number. */
function withoutForeignKeys(lines: string[]): string[] {
  let margin = Number.POSITIVE_INFINITY;
  let isOwn = false;
  let hasOneLineValue = false;

  return lines.map((line) => {
    const [, indent, key] = KEY_LINE.exec(line) ?? [];
    if (indent !== undefined && key !== undefined && indent.length <= margin) {
      margin = indent.length;
      isOwn = isStepKey(key);
      hasOneLineValue = /:\s+[^\s|>{[#&]/.test(line);
    } else if (!isOwn && hasOneLineValue && STEP_KEYS.known?.includes(key ?? '')) {
      // Nothing can stand under a key that has its value, so this one was indented by mistake.
      isOwn = true;
      return ' '.repeat(margin) + line.trimStart();
    }
    return isOwn ? line : '';
  });
}
