import * as z from 'zod';
import { passedWithKnownFailures } from '../evidence/describe-proof.ts';
import { resultSchema } from '../evidence/result.ts';
import { FINAL_STATUSES } from '../evidence/status.ts';
import type { Awaited } from '../runs/await.ts';
import type { SealedResult } from '../runs/sealed.ts';
import { escapeHiddenInJson } from '../system/escapes.ts';
import { lastCharacters, oneLine } from '../system/text.ts';
import { adviceOn, proofSchema, shortProof } from './proof.ts';
import { toolForHint } from './tool.ts';

const MOST_LISTED = 10;
const SUMMARY_LENGTH = 240;
const OUTPUT_TAIL_LENGTH = 1200;

const fromResult = resultSchema.pick({
  title: true,
  worktree: true,
  sandbox: true,
  attempt: true,
  attemptCounted: true,
  workerError: true,
  summary: true,
  deliverable: true,
  rescued: true,
  outputTruncated: true,
  modifiedFiles: true,
  taskModifiedFiles: true,
  violations: true,
  tests: true,
  discrepancies: true,
  warnings: true,
  report: true,
  findings: true,
  limitations: true,
  omitted: true,
  tokenUsage: true,
  logArtifact: true,
  logHash: true,
});

/** Only `runId` and `status` are there while the run goes on. The whole result is in the file `resultArtifact`. */
export const verdictSchema = z.object({
  runId: z.string(),
  status: z.enum(['QUEUED', 'RUNNING', ...FINAL_STATUSES]),
  stage: z.string().optional(),
  ...fromResult.partial().shape,
  proof: proofSchema.optional(),
  commands: z
    .array(
      z.object({
        command: z.string(),
        exitCode: z.int().nullable(),
        knownFailures: z.literal(true).optional(),
        outputTail: z.string().optional(),
      }),
    )
    .optional(),
  next: z
    .object({ action: z.string(), command: z.string(), tool: z.string().optional(), advice: z.string().optional() })
    .optional(),
  resultArtifact: z.string().optional(),
  resultHash: z.string().optional(),
});

type Verdict = z.infer<typeof verdictSchema>;

/** What a lead needs in order to decide, and no more: a routine success stays under 2 KB. */
export function verdictOf(awaited: Awaited): Verdict {
  if (!awaited.finished) return { runId: awaited.run.runId, status: awaited.run.status, stage: awaited.run.stage };

  const { result } = awaited;
  const { report, findings, omitted, taskModifiedFiles, worktree, sandbox, ...rest } = result;
  const earlierWork = taskModifiedFiles.some((file) => !result.modifiedFiles.includes(file));
  const left = omittedCounts(result);

  return {
    ...rest,
    title: oneLine(result.title, 80),
    summary: oneLine(result.summary, SUMMARY_LENGTH),
    modifiedFiles: result.modifiedFiles.slice(0, MOST_LISTED),
    violations: result.violations.slice(0, MOST_LISTED),
    limitations: result.limitations.slice(0, MOST_LISTED),
    proof: shortProof(result),
    commands: result.commands.map((check) => ({
      command: oneLine(check.command, 80),
      exitCode: check.exitCode,
      ...(passedWithKnownFailures(check) && { knownFailures: true }),
      ...(check.failure !== null && { outputTail: lastCharacters(check.outputTail, OUTPUT_TAIL_LENGTH) }),
    })),
    next: { ...result.next, tool: toolForHint(result.next.command), advice: adviceOn(result) },
    ...(worktree && { worktree }),
    ...(sandbox && { sandbox }),
    ...(earlierWork && { taskModifiedFiles: taskModifiedFiles.slice(0, MOST_LISTED) }),
    ...(report !== null && { report, findings }),
    ...(Object.keys(left).length > 0 && { omitted: left }),
  };
}

/** The text form of a verdict: one line for a plain success or a run that goes on, and the whole JSON otherwise. */
export function verdictText(verdict: Verdict): string {
  const { runId, status, stage, deliverable, warnings = [], report, proof, next } = verdict;
  if (next === undefined) return `Run ${runId} is ${status} (${stage}). Call again to go on waiting.`;
  if (!deliverable || warnings.length > 0 || report !== undefined) return escapeHiddenInJson(JSON.stringify(verdict));

  return `Run ${runId}: ${status}, deliverable. ${proof ? `${proof.summary}. ` : ''}Next: ${next.tool ?? next.command}.`;
}

function omittedCounts(result: SealedResult): Record<string, number> {
  const lists = ['modifiedFiles', 'violations', 'limitations'] as const;
  const countOf = (list: (typeof lists)[number]) =>
    Math.max(0, result[list].length - MOST_LISTED) + (result.omitted[list] ?? 0);
  return Object.fromEntries(lists.filter((list) => countOf(list) > 0).map((list) => [list, countOf(list)]));
}
