/* The kinds of value that contracts and the configuration share. Each `error` completes "Write ...". */
import * as z from 'zod';
import type { Flaw } from './problems.ts';
import { flawOfWorkspacePath, normalizeWorkspacePath } from './workspace-path.ts';

export function text(error = 'some text'): z.ZodString {
  const withoutNul = z.string({ error }).regex(/^[^\0]*$/, { error });
  return withoutNul.regex(/\S/, { error });
}

/** Text in which `findFlaw` finds no flaw. */
export function checkedText(error: string, findFlaw: (value: string) => Flaw | null): z.ZodString {
  return withFlawCheck(findFlaw, z.string({ error }));
}

/** Makes a schema for text also refuse what `findFlaw` finds a flaw in. */
export function withFlawCheck(findFlaw: (value: string) => Flaw | null, schema: z.ZodString): z.ZodString {
  return schema.superRefine((value, context) => reportFlaw(context, findFlaw(value)));
}

/** Adds a flaw, if there is one, to a schema's issues, in the form that `readSettings` explains. */
export function reportFlaw(context: z.RefinementCtx, flaw: Flaw | null, path: string[] = []): void {
  if (flaw !== null) context.addIssue({ code: 'custom', path, message: flaw.message, params: { fix: flaw.fix } });
}

export const workspacePath = checkedText('a path from the workspace root', flawOfWorkspacePath).overwrite(
  normalizeWorkspacePath,
);

/** A single value counts as a list of one. */
export function listOf<Item extends z.ZodType>(item: Item) {
  return z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item));
}

/** Like `listOf`, and a single string may hold several entries, between commas. */
export function separatedListOf<Item extends z.ZodType>(item: Item) {
  const separate = (value: string) => (value.match(/(?:\{[^{}]*\}|[^,，])+/g) ?? [value]).map((entry) => entry.trim());

  return z.preprocess((value) => (typeof value === 'string' ? separate(value) : value), listOf(item));
}

/** A test's name may hold commas, so a single string is one name. */
export const testNames = listOf(text("a test's name").trim());

export function wholeNumber(least: number, most: number) {
  const error = `a whole number from ${least} to ${most}`;
  const schema = z.number({ error }).multipleOf(1, { error, abort: true }).min(least, { error }).max(most, { error });
  return z.preprocess(toNumber, schema);
}

export function toNumber(value: unknown): unknown {
  return typeof value === 'string' && /^\d+(\.0{1,2})?$/.test(value.trim()) ? Number(value) : value;
}

export function oneOf<const Choices extends readonly string[]>(choices: Choices) {
  const toLowerCase = (value: unknown) => (typeof value === 'string' ? value.trim().toLowerCase() : value);
  return z.preprocess(toLowerCase, z.enum(choices, { error: `one of: ${choices.join(', ')}` }));
}

export const yesOrNo = z.preprocess(toBoolean, z.boolean({ error: 'true or false' }));

function toBoolean(value: unknown): unknown {
  if (typeof value !== 'string') return value;
  return /^(true|yes|on)$/i.test(value) || (/^(false|no|off)$/i.test(value) ? false : value);
}

type JsonSchema = z.core.JSONSchema.BaseSchema;

/** The published form of a schema, in which a single value also serves for a list. */
export function publishedSchema(schema: z.ZodType, adjust: (part: JsonSchema) => void = () => {}): object {
  return z.toJSONSchema(schema, {
    io: 'input',
    target: 'draft-7',
    override: ({ jsonSchema }) => {
      const { type, items } = jsonSchema;
      if (type === 'array' && typeof items === 'object' && !Array.isArray(items)) {
        delete jsonSchema.type;
        delete jsonSchema.items;
        jsonSchema.anyOf = [{ type, items }, items];
      }
      adjust(jsonSchema);
    },
  });
}
