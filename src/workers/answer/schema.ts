import * as z from 'zod';
import type { TaskType } from '../../contract/contract.ts';
import { ANSWER_STATUSES, SEVERITIES } from './answer.ts';

// Optional fields also take null, because a strict schema cannot leave a key out.

const count = z.int().nonnegative();

const firstFields = {
  status: z
    .enum(ANSWER_STATUSES)
    .nullish()
    .describe('done; blocked when you need a decision or information; failed when you could not do the task'),
  summary: z.string().nullish().describe('The outcome in a few sentences. When blocked, your question'),
};

const lastFields = {
  tests: z
    .strictObject({ run: count, failures: count, errors: count, skipped: count })
    .nullish()
    .describe('Counts from your last test run, if you ran tests. run includes the skipped ones'),
  limitations: z.array(z.string()).describe('What you left undone or could not confirm'),
};

const command = z.strictObject({
  command: z.string(),
  exitCode: z.int().nullable(),
  cwd: z.string().nullish(),
  summary: z.string().nullish(),
});

const finding = z.strictObject({
  severity: z.enum(SEVERITIES),
  message: z.string(),
  file: z.string().nullish(),
  line: count.nullish(),
});

const answerWithFiles = (modifiedFiles: z.ZodArray<z.ZodString>) =>
  z.strictObject({
    ...firstFields,
    modifiedFiles,
    commands: z.array(command).describe('The builds and tests that you ran, each with its real exit code'),
    ...lastFields,
  });

const paths = z.array(z.string());
const changedFiles = paths.describe('Every file that you created, changed or deleted, from the workspace root');
const noFiles = paths.max(0, 'Must be empty: validation changes no file').describe('Empty: validation changes no file');

const reportAnswer = z.strictObject({
  ...firstFields,
  report: z.string().describe('Your report in Markdown, 32 KiB at most'),
  examinedFiles: z.array(z.string()).describe('The files that you read, from the workspace root'),
  findings: z.array(finding),
  ...lastFields,
});

const reviewAnswer = reportAnswer.extend({
  confirmedTests: z
    .array(z.strictObject({ test: z.string(), reason: z.string() }))
    .nullish()
    .describe('Only if your prompt lists old tests that no longer pass: those whose change the goal asked for'),
});

export const ANSWER_SCHEMAS: Record<TaskType, z.ZodType> = {
  implementation: answerWithFiles(changedFiles),
  testing: answerWithFiles(changedFiles),
  validation: answerWithFiles(noFiles),
  research: reportAnswer,
  review: reviewAnswer,
};

/** The form that OpenAI's strict mode wants: every key of every object is required. */
export function strictAnswerJsonSchema(taskType: TaskType): Record<string, unknown> {
  const { $schema: _dialect, ...schema } = answerJsonSchema(taskType, { requireAll: true });
  return schema;
}

/** As JSON Schema draft-07, the newest that every agent accepts. */
export function answerJsonSchema(taskType: TaskType, { requireAll = false } = {}): Record<string, unknown> {
  return z.toJSONSchema(ANSWER_SCHEMAS[taskType], {
    target: 'draft-7',
    override({ jsonSchema }) {
      if (requireAll && jsonSchema.properties) jsonSchema.required = Object.keys(jsonSchema.properties);
      // The bounds of a safe integer would only be noise in a prompt.
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    },
  });
}
