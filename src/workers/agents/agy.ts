import path from 'node:path';
import * as z from 'zod';
import { readLines, Tail } from '../../system/lines.ts';
import type { Adapter, Assignment, Emit, WorkerEvent } from '../adapter.ts';
import { LONGEST_OUTPUT } from '../answer/read.ts';
import { answerJsonSchema } from '../answer/schema.ts';
import { hasFlag, option } from '../command-line.ts';
import { classifyError, deadlineFailure } from '../failures.ts';
import { listenToJsonLines, loose, looseCount, looseText, parseJsonLine } from '../json-lines.ts';
import { sumKnown, tokenUsage, usageOfThisRun } from '../usage.ts';
import type { WorkerFailure } from '../worker.ts';

/** agy silently cuts a message at about 192,000 bytes. */
const LONGEST_MESSAGE_BYTES = 180_000;
const ERROR_PREFIX = 'AGY_ERROR:';
/** How the versions of agy say that their time limit was reached. `--print-timeout` in a usage text must not match. */
const OWN_TIMEOUT = /(?<!-)print.?timeout|time(?:d )?out waiting for (?:a |the )?response|^status (?:time|deadline)/i;

const ResultEvent = z.object({
  status: z.string(),
  conversation_id: looseText,
  response: looseText,
  error: z.union([z.string(), z.looseObject({}).transform((error) => JSON.stringify(error))]).catch(''),
  finished_reason: looseText,
  structured_output: loose(z.record(z.string(), z.unknown())),
  denied_actions: z.array(z.unknown()).catch([]),
  usage: loose(z.object({ input_tokens: looseCount, cache_read_tokens: looseCount, output_tokens: looseCount })),
});

const ToolInfo = z.object({ parameters: z.object({ CommandLine: looseText, TargetFile: looseText }) });
const Step = z.object({ tool_name: looseText, tool_info: loose(ToolInfo) });

/** When agy prints one JSON object instead of a stream, that object is the result. */
const BareResult = ResultEvent.extend({ conversation_id: z.string(), event: z.undefined().optional() });

const Event = z.union([
  z.object({ event: z.literal('init'), conversation_id: looseText }),
  z.object({ event: z.literal('step_update'), step_update: Step }),
  z.object({ event: z.literal('result'), result: ResultEvent }),
  BareResult.transform((result) => ({ event: 'result' as const, result })),
]);

export const agy: Adapter = {
  invoke({ worker, taskType, access, prompt, cwd, timeoutSeconds, resume, scratchFolder }) {
    const schemaFile = path.join(scratchFolder, 'answer.schema.json');
    const promptFile = path.join(scratchFolder, 'prompt', 'task.md');
    const fits = Buffer.byteLength(prompt) <= LONGEST_MESSAGE_BYTES;
    const content = fits ? prompt : `Your task is in the file ${promptFile}. Read all of it, then carry it out.`;

    const args = [
      ...['--input-format', 'stream-json', '--output-format', 'stream-json', '--dangerously-skip-permissions'],
      ...(access === 'read-only' && !hasFlag(worker.args, '--mode') ? ['--mode', 'accept-edits'] : []),
      ...['--add-dir', cwd, ...(fits ? [] : ['--add-dir', path.dirname(promptFile)])],
      ...['--print-timeout', `${timeoutSeconds}s`, '--json-schema', schemaFile],
      ...option('--model', worker.model),
      ...option('--conversation', resume?.sessionId),
      ...worker.args,
    ];
    return {
      args,
      input: `${JSON.stringify({ event: 'user', message: { content } })}\n`,
      files: { [schemaFile]: JSON.stringify(answerJsonSchema(taskType)), ...(!fits && { [promptFile]: prompt }) },
      keepsDeadline: true,
    };
  },

  listen(assignment, emit) {
    const stdout = new Tail(LONGEST_OUTPUT);
    let conversationId = '';
    let hasResult = false;
    let failure: WorkerFailure | null = null;
    let reason = '';

    const take = (event: z.infer<typeof Event> | undefined) => {
      if (event === undefined) return;
      if (event.event === 'step_update') return emit(activityOf(event.step_update));

      conversationId = (event.event === 'init' ? event : event.result).conversation_id || conversationId;
      emit({ type: 'session', id: conversationId });
      if (event.event === 'init') return;

      hasResult = true;
      failure = takeResult(event.result, conversationId, assignment, emit);
    };
    const events = listenToJsonLines(assignment.worker, emit, Event, take);
    const errors = readLines(4096, (line) => {
      if (line.startsWith(ERROR_PREFIX)) reason = line.slice(ERROR_PREFIX.length);
      else if (/^error\b/i.test(line) && OWN_TIMEOUT.test(line)) reason = line;
    });

    return {
      write(stream, text) {
        events.write(stream, text);
        (stream === 'stderr' ? errors : stdout).write(text);
      },
      end(exit) {
        events.end(exit);
        errors.end();
        // The single object may be spread over many lines.
        if (!hasResult) take(parseJsonLine(stdout.text().trim(), Event));

        const isUnexplained = failure ? failure.code === 'WORKER_CRASHED' : !hasResult || Boolean(exit.exitCode);
        if (isUnexplained && reason) emit({ type: 'failure', failure: classify(reason, assignment) });
      },
    };
  },
};

function takeResult(result: z.infer<typeof ResultEvent>, conversationId: string, assignment: Assignment, emit: Emit) {
  const { input_tokens: uncached, cache_read_tokens: cachedInput, output_tokens: output } = result.usage ?? {};
  const usage = tokenUsage({ input: sumKnown(uncached, cachedInput), cachedInput, output });
  emit({ type: 'usage', usage: usageOfThisRun(usage, conversationId, assignment.resume) });
  emit({ type: 'denied', tools: result.denied_actions.map(nameOfAction) });
  emit({ type: 'answer', output: result.structured_output ?? result.response });

  const endedEarly = ['print_timeout', 'interrupted', 'error'].includes(result.finished_reason);
  const reason = `${result.error} ${result.finished_reason}`.trim() || `status ${result.status}`;
  const failure = result.status === 'SUCCESS' && !endedEarly ? null : classify(reason, assignment);
  emit(failure ? { type: 'failure', failure } : { type: 'finished' });
  return failure;
}

function classify(message: string, { worker, timeoutSeconds }: Assignment): WorkerFailure {
  return OWN_TIMEOUT.test(message) ? deadlineFailure(worker, timeoutSeconds) : classifyError(worker, { message });
}

function nameOfAction(action: unknown): string {
  const values = typeof action === 'object' && action !== null ? Object.values(action) : [action];
  return values.filter((value) => typeof value === 'string').join(' ') || 'an action';
}

function activityOf({ tool_name: tool, tool_info: info }: z.infer<typeof Step>): WorkerEvent {
  const { CommandLine: command, TargetFile: file } = info?.parameters ?? {};
  if (command) return { type: 'activity', text: `Running ${command}`, command };
  return { type: 'activity', text: tool ? `Using ${tool}` : 'Thinking', edits: file ? [file] : [] };
}
