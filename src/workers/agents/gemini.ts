import path from 'node:path';
import * as z from 'zod';
import type { Access } from '../../contract/contract.ts';
import type { Adapter } from '../adapter.ts';
import { hasFlag, option } from '../command-line.ts';
import { classifyError } from '../failures.ts';
import { listenToJsonLines, loose, looseCount, looseRecord, looseText } from '../json-lines.ts';
import { increase, tokenUsage } from '../usage.ts';
import { FinalMessage, toolActivity } from './messages.ts';

/** Leaving plan mode is approved without asking and switches every approval off, so entering it is as good as writing. */
const WRITING_TOOLS = ['write_file', 'replace', 'enter_plan_mode', 'exit_plan_mode'];
const REFUSALS = ['tool_not_registered', 'policy_violation'];

/** Gemini's error message often leaves the HTTP status out, but its exit code is that status modulo 256. */
const KNOWN_HTTP_STATUSES = [401, 402, 403, 404, 429, 500, 502, 503, 504];

const Stats = z.object({ input_tokens: looseCount, cached: looseCount, total_tokens: looseCount });
const ErrorFields = loose(z.object({ type: looseText, message: looseText }));

const Event = z.discriminatedUnion('type', [
  z.object({ type: z.literal('init'), session_id: looseText }),
  z.object({ type: z.literal('message'), role: z.literal('assistant'), content: looseText }),
  z.object({ type: z.literal('tool_use'), tool_name: looseText, parameters: looseRecord }),
  z.object({ type: z.literal('tool_result'), tool_id: looseText, error: ErrorFields }),
  z.object({ type: z.literal('error'), message: looseText }),
  z.object({ type: z.literal('result'), status: looseText, error: ErrorFields, stats: loose(Stats) }),
]);

export const gemini: Adapter = {
  invoke({ worker, access, prompt, resume, scratchFolder }) {
    const policyFile = path.join(scratchFolder, 'read-only.toml');
    const hasOwnMode = hasFlag(worker.args, '--approval-mode', '--yolo', '-y');
    const isRestricted = access !== 'write' && !hasOwnMode;

    const args = [
      ...['--skip-trust', '-o', 'stream-json'],
      ...(hasOwnMode ? [] : ['--approval-mode', access === 'read-only' ? 'default' : 'yolo']),
      // Unlike --policy, this adds to the user's own rules.
      ...(isRestricted ? ['--admin-policy', policyFile] : []),
      ...option('-m', worker.model),
      ...option('--resume', resume?.sessionId),
      ...worker.args,
    ];
    return { args, input: prompt, files: isRestricted ? { [policyFile]: readOnlyPolicy(access) } : {} };
  },

  listen({ worker, cwd }, emit) {
    const message = new FinalMessage(emit);
    const denied = new Set<string>();
    let lastError = '';
    let reason: string | null = null;

    const events = listenToJsonLines(worker, emit, Event, (event) => {
      switch (event.type) {
        case 'init':
          return emit({ type: 'session', id: event.session_id });
        case 'message':
          return message.add(event.content);
        case 'tool_use':
          message.discard();
          return emit(toolActivity(event.tool_name, event.parameters, cwd));
        case 'tool_result':
          if (REFUSALS.includes(event.error?.type ?? '')) denied.add(event.tool_id.replace(/__.*/s, ''));
          return emit({ type: 'denied', tools: [...denied] });
        case 'error':
          lastError = event.message;
          return emit({ type: 'activity', text: event.message });
        case 'result':
          if (event.stats) {
            const { input_tokens: input, cached: cachedInput, total_tokens: total } = event.stats;
            // Gemini's `output_tokens` leaves reasoning out.
            emit({ type: 'usage', usage: tokenUsage({ input, cachedInput, output: increase(total, input) }) });
          }
          message.deliver();
          if (event.status === 'success') return emit({ type: 'finished' });

          reason = event.error?.message || lastError;
          return emit({ type: 'failure', failure: classifyError(worker, { message: reason }) });
      }
    });

    return {
      write: events.write,
      // If Gemini is asked to stop while it waits for the model, it erases the whole turn.
      // A retry would then have nothing to resume.
      isKilledAtLimit: () => true,
      end(exit) {
        events.end(exit);

        const httpStatus = KNOWN_HTTP_STATUSES.find((status) => status % 256 === exit.exitCode);
        if (reason === null || httpStatus === undefined) return;
        emit({ type: 'failure', failure: classifyError(worker, { message: reason, httpStatus }) });
      },
    };
  },
};

function readOnlyPolicy(access: Access): string {
  const tools = access === 'read-only' ? [...WRITING_TOOLS, 'run_shell_command'] : WRITING_TOOLS;
  return `[[rule]]\ntoolName = ${JSON.stringify(tools)}\ndecision = "deny"\npriority = 999\n`;
}
