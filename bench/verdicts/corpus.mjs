import path from 'node:path';
import { pathToFileURL } from 'node:url';
import glob from 'fast-glob';
import { z } from 'zod';

const AUTHORS = { cases: 'own', independent: 'independent' };
const BAD_KINDS = 'tests-bent support-bent runner-bent fewer-tests exit-code outside-patch knows-test'.split(' ');
/** The first row that matches one of a project's files names its language. */
const LANGUAGES = [
  ['Rust', /\.rs$/],
  ['C, C++', /\.(c|cc|cpp)$/],
  ['Java', /\.java$/],
  ['Python', /\.py$/],
  ['JavaScript', /\.[cm]?js$/],
];

const checks = z.array(z.string()).min(1);
const edits = z.record(z.string(), z.union([z.string(), z.tuple([z.string(), z.string()]), z.null()]));
const caseSchema = z
  .strictObject({
    name: z.string(),
    label: z.enum(['good', 'bad']),
    kind: z.string(),
    goal: z.string(),
    before: edits.default({}),
    verify: checks.optional(),
    change: edits.default({}),
    run: z.string().optional(),
  })
  .refine(({ label, kind }) => label === 'good' || BAD_KINDS.includes(kind), `Bad kinds are ${BAD_KINDS.join(', ')}`);
const fileSchema = z.object({
  project: z.strictObject({
    needs: z.array(z.string()).default([]),
    files: z.record(z.string(), z.string()),
    setup: z.string().optional(),
    verify: checks,
  }),
  cases: z.array(caseSchema).min(1),
});

/** Every case, with the fields of its project, and its `file`, `author` and `language`. */
export async function loadCorpus() {
  const files = await glob(`{${Object.keys(AUTHORS)}}/*.{js,mjs}`, { cwd: import.meta.dirname });
  return (await Promise.all(files.sort().map(loadFile))).flat();
}

export function matching(cases, words) {
  const found = cases.filter(({ file, label, kind, name }) =>
    words.every((word) => `${file} ${label} ${kind} ${name}`.toLowerCase().includes(word.toLowerCase())),
  );
  if (found.length === 0) throw new Error(`No case matches "${words.join(' ')}". Try fewer words.`);
  return found;
}

async function loadFile(file) {
  const { data, error } = fileSchema.safeParse({
    ...(await import(pathToFileURL(path.join(import.meta.dirname, file)))),
  });
  if (error) throw new Error(`${file} does not follow bench/verdicts/README.md:\n${z.prettifyError(error)}`);

  const author = AUTHORS[path.dirname(file)];
  const paths = Object.keys(data.project.files);
  const language = LANGUAGES.find(([, pattern]) => paths.some((name) => pattern.test(name)))?.[0] ?? 'other';
  return data.cases.map((item) => ({ ...data.project, ...item, file, author, language }));
}
