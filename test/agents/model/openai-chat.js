import { randomUUID } from 'node:crypto';
import { openaiResponses, usageOf } from './openai-responses.js';

/** OpenAI's Chat Completions API, with the tools of opencode. */
export const openaiChat = {
  path: /^\/v1\/chat\/completions$/,

  isTurn: (body) => body.tools?.length > 0,

  reply(step, { tokens, body }) {
    const chunk = { id: `chatcmpl-${randomUUID()}`, object: 'chat.completion.chunk', created: 1, model: body.model };
    const delta = { role: 'assistant', ...deltaFor(step) };
    const last = { index: 0, delta: {}, finish_reason: delta.tool_calls ? 'tool_calls' : 'stop' };

    return [
      { ...chunk, choices: [{ index: 0, delta }] },
      { ...chunk, choices: [last], usage: usageOf(tokens, 'prompt', 'completion') },
    ];
  },

  refusal: openaiResponses.refusal,
};

function deltaFor({ run, create, content, tool, input, answer, say }) {
  if (run) return toolCall('bash', { command: run, description: 'Scripted' });
  if (create) return toolCall('write', { filePath: create, content });
  if (tool) return toolCall(tool, input);
  return { content: say ?? JSON.stringify(answer) };
}

function toolCall(name, input) {
  const call = { name, arguments: JSON.stringify(input) };
  return { tool_calls: [{ index: 0, id: `call_${randomUUID()}`, type: 'function', function: call }] };
}
