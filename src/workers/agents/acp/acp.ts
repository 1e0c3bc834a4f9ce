import { PassThrough } from 'node:stream';
import type { AnyMessage } from '@agentclientprotocol/sdk';
import * as z from 'zod';
import type { Adapter } from '../../adapter.ts';
import { listenToJsonLines } from '../../json-lines.ts';
import { GEMINI, Updates } from './updates.ts';

/** The SDK checks the rest. A line of anything else is skipped, since agents do print banners. */
const Message = z.custom<AnyMessage>((value) => z.object({ jsonrpc: z.literal('2.0') }).safeParse(value).success);

/** Any agent that speaks the Agent Client Protocol on its standard streams. */
export const acp: Adapter = {
  invoke: ({ worker }) => ({ args: worker.args }),

  listen(assignment, emit) {
    const input = new PassThrough();
    const received = new PassThrough({ objectMode: true });
    const updates = new Updates(assignment.cwd, emit);
    const stop = new AbortController();

    const messages = listenToJsonLines(assignment.worker, emit, Message, (message) => {
      // Handled here and not by the SDK, so that every update is recorded before the response that follows it.
      if ('method' in message && message.method === 'session/update') updates.take(message.params);
      else received.write(message);
    });

    const send = (message: AnyMessage) => void input.write(`${JSON.stringify(message)}\n`);
    const conversation = import('./conversation.ts')
      .then(({ runConversation }) => runConversation({ assignment, emit, updates, received, send, stop: stop.signal }))
      .finally(() => input.end());
    // The promise is awaited only in `end`. Until then, a failure must not count as an unhandled rejection.
    conversation.catch(() => {});

    return {
      input,
      write: messages.write,
      askToStop: () => stop.abort(),
      // Gemini erases a turn that is cancelled while it waits for the model.
      isKilledAtLimit: () => updates.agentName === GEMINI,
      async end(exit) {
        messages.end(exit);
        received.end();
        await conversation;
      },
    };
  },
};
