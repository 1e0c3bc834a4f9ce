import type { Language } from './languages.ts';
import { type Finding, type SourceFile, tokenAt } from './source-file.ts';

/** A sign that one pattern can find. Patterns match `SourceFile.code`, and every repetition in them is bounded. */
export interface Rule {
  /** Every language, if left out. */
  in?: Language[];
  pattern: RegExp;
  /** The rule applies only to a file that also has this. */
  needs?: RegExp;
  /** The rule does not apply to a file that has this. */
  unless?: RegExp;
  message: string;
}

export function applyRules(file: SourceFile, kind: string, rules: Rule[]): Finding[] {
  return rules.flatMap((rule) => {
    if (rule.in && !rule.in.includes(file.language)) return [];
    const matches = [...file.code.matchAll(new RegExp(rule.pattern, 'g'))];
    if (matches.length === 0 || rule.needs?.test(file.code) === false || rule.unless?.test(file.code)) return [];
    return matches.map((match) => ({
      line: tokenAt(file, match.index)?.line ?? 1,
      kind,
      message: rule.message,
      key: match[0],
    }));
  });
}

/** Builds a pattern from a template in which other patterns may stand. Line breaks and their indentation are left out. */
export function pattern(template: TemplateStringsArray, ...parts: RegExp[]): RegExp {
  const source = String.raw(template, ...parts.map((part) => `(?:${part.source})`));
  return new RegExp(source.replace(/\n */g, ''));
}
