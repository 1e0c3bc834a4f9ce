/*
 * A reviewer must see every character of a worker's code and file names. Those that a screen would hide or obey are
 * written as `⟨U+202E⟩`, and a byte that is not UTF-8 as `⟨0xE9⟩`.
 */

/** Control, bidirectional and zero-width characters, line separators and lone surrogates. A tab is not hidden. */
const HIDDEN = String.raw`[[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\uFFF9-\uFFFB]--\t]`;

const JOINING_SCRIPTS = 'Arab Syrc Mong Deva Beng Guru Gujr Orya Taml Telu Knda Mlym Sinh Mymr Khmr'.split(' ');
const JOINING_LETTER = String.raw`[[\p{L}\p{M}]&&[${JOINING_SCRIPTS.map((name) => `\\p{scx=${name}}`).join('')}]]`;

/** Where such a character is part of ordinary writing: in an emoji, in a Persian or Hindi word, or after a Han character. */
const ORDINARY = String.raw`\p{RGI_Emoji}|${JOINING_LETTER}[\u200C\u200D]|\p{sc=Han}\p{Variation_Selector}`;

/** Compiled on first use, since that takes milliseconds and most text is plain ASCII. */
let patterns: { hidden: RegExp; ordinaryOrHidden: RegExp } | undefined;

/** A file name or one line of code, with each hidden character as an escape. A line break counts as hidden. */
export function escapeHidden(text: string): string {
  if (!/[^\t -~]/.test(text)) return text;

  patterns ??= { hidden: new RegExp(HIDDEN, 'v'), ordinaryOrHidden: new RegExp(`${ORDINARY}|(${HIDDEN})`, 'gv') };
  if (!patterns.hidden.test(text)) return text;
  return text.replace(patterns.ordinaryOrHidden, (match, hidden) => (hidden ? escapeCharacter(hidden) : match));
}

export function escapeByte(byte: number): string {
  return `⟨0x${hex(byte, 2)}⟩`;
}

export function hasEscapes(text: string): boolean {
  return /⟨(U\+|0x)[0-9A-F]+⟩/.test(text);
}

/** The same for JSON text, in JSON's own escapes, so that a program reads the same value. */
export function escapeHiddenInJson(json: string): string {
  return json.replace(/[^ -~]+/g, (run) =>
    escapeHidden(run) === run ? run : run.replace(/./gs, (unit) => `\\u${hex(unit.charCodeAt(0), 4).toLowerCase()}`),
  );
}

function escapeCharacter(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  // A file name carries a byte that is not UTF-8 as one of these surrogates.
  return code >= 0xdc80 && code <= 0xdcff ? escapeByte(code - 0xdc00) : `⟨U+${hex(code, 4)}⟩`;
}

function hex(value: number, digits: number): string {
  return value.toString(16).toUpperCase().padStart(digits, '0');
}
