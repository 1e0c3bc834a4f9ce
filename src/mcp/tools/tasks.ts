import * as z from 'zod';
import { refuseNamedRunFromCopy } from '../../runs/find.ts';
import { acceptRun } from '../../tasks/accept.ts';
import { recheck } from '../../tasks/recheck.ts';
import { draftRetry } from '../../tasks/retry.ts';
import { showTask } from '../../tasks/show.ts';
import { takeOver } from '../../tasks/takeover.ts';
import { undo } from '../../tasks/undo/undo.ts';
import { ADDS, ADDS_EACH_TIME, ALTERS, defineTool, READS, RUNS_COMMANDS } from '../tool.ts';
import { verdictSchema, verdictText } from '../verdict.ts';
import { optionalText, runId, task, texts, warningsSchema, workspace } from './fields.ts';
import { awaitOptionsFor, awaitVerdict } from './runs.ts';

export const TASK_TOOLS = [
  defineTool('show_task', READS, {
    description: "A task's state, the attempts that it has used, its runs, and its blockers if it is halted.",
    input: z.strictObject({ task, workspace }),
    output: z.object({
      title: z.string(),
      state: z.enum(['open', 'takeover', 'halted', 'accepted', 'closed']),
      cycle: z.int(),
      counts: z.record(z.string(), z.int()),
      maxAttempts: z.int().nullable(),
      history: z.array(
        z.object({
          runId: z.string(),
          taskType: z.string(),
          status: z.string(),
          errorCode: z.string().nullable(),
          deliverable: z.boolean(),
          held: z.boolean(),
          mayBeDoneAlready: z.boolean(),
          findingsToFix: z.int(),
        }),
      ),
      blockers: texts,
      obstacle: z.object({ kind: z.string(), message: z.string(), next: z.string() }).nullable(),
      question: z.string().nullable(),
    }),
    call: (input) => showTask(input.workspace, input.task),
  }),

  defineTool('draft_retry', ADDS_EACH_TIME, {
    description: "Writes the contract for a run's next attempt. Start it with execute_engineering_task.",
    input: z.strictObject({ runId, note: optionalText('An answer or a finding, for this and every later worker') }),
    output: z.object({ contract: z.string() }),
    async call({ runId: name, note }, call) {
      await refuseNamedRunFromCopy(name);
      return { contract: (await draftRetry(name, { note, by: call.client })).path };
    },
  }),

  defineTool('draft_takeover', ADDS, {
    description:
      'For a task whose implementation attempts are spent: the brief with its rules, and the testing and validation contracts to dispatch.',
    input: z.strictObject({ task, workspace }),
    output: z.object({ brief: z.string(), drafts: texts, runsLeft: z.int() }),
    call: (input) => takeOver(input.workspace, input.task),
    toText: ({ brief }) => brief,
  }),

  defineTool('accept_run', ADDS, {
    description:
      "Records your word that you have reviewed the task's diff, closes the task, and returns its delivery report. Applies a worktree's change, and runs the checks again if the workspace has changed. Commits only if asked.",
    input: z.strictObject({
      runId,
      note: optionalText(
        'Why held work (TESTS_WEAKENED, SUSPECT_CHANGE, UNPROVED), a dropped check or a wider scope is right',
      ),
      commit: z.boolean().optional().describe("Commit the task's change alone"),
      branch: optionalText('Commit it on this new branch instead'),
      message: optionalText("The commit's message"),
    }),
    output: z.object({
      runId: z.string(),
      state: z.string(),
      report: z.string(),
      commit: z.string().nullable(),
      branch: z.string().nullable(),
      pullRequest: z.object({ number: z.number(), url: z.string() }).nullable(),
      warnings: warningsSchema,
    }),
    async call({ runId: name, ...options }, call) {
      await refuseNamedRunFromCopy(name);
      return acceptRun(name, { ...options, by: call.client }, awaitOptionsFor(call));
    },
    toText: ({ report, commit, branch, warnings }) =>
      [
        report,
        ...(commit ? [`Committed ${commit} on ${branch}.`] : []),
        ...warnings.map(({ code, message }) => `${code}: ${message}`),
      ].join('\n\n'),
  }),

  defineTool('recheck_run', RUNS_COMMANDS, {
    description:
      "Runs a run's checks again on the workspace as it is, with no worker and no attempt used, and returns the verdict.",
    input: z.strictObject({
      runId,
      allow: texts.optional().describe('Violations that may stay'),
      reason: optionalText('Needed with allow'),
    }),
    output: verdictSchema,
    async call({ runId: name, ...options }, call) {
      await refuseNamedRunFromCopy(name);
      return awaitVerdict((await recheck(name, { ...options, by: call.client })).runId, call);
    },
    toText: verdictText,
  }),

  defineTool('undo_run', ALTERS, {
    description: 'Puts back what a run changed, or only its violations. Pass the undoId as runId to take that back.',
    input: z.strictObject({ runId, violations: z.boolean().optional(), dryRun: z.boolean().optional() }),
    output: z.object({
      undoId: z.string().nullable(),
      restored: texts,
      removed: texts,
      gitState: texts,
      lost: texts,
      warnings: warningsSchema,
    }),
    call: ({ runId: name, ...options }) => undo(name, options),
  }),
];
