import { randomUUID } from 'node:crypto';

/** OpenAI's Responses API, with the tools of codex. */
export const openaiResponses = {
  path: /^\/v1\/responses$/,

  isTurn: () => true,

  reply(step, { tokens }) {
    const id = `resp_${randomUUID()}`;
    const usage = usageOf(tokens, 'input', 'output');

    return [
      { type: 'response.created', response: { id } },
      { type: 'response.output_item.done', output_index: 0, item: { id: `item_${randomUUID()}`, ...itemFor(step) } },
      { type: 'response.completed', response: { id, usage } },
    ];
  },

  refusal: ({ refuse, error }) => ({ error: { message: `Scripted refusal ${refuse}`, ...error } }),
};

/** OpenAI's two APIs differ only in what they call the two directions. */
export function usageOf(tokens, input, output) {
  return {
    [`${input}_tokens`]: tokens.input,
    [`${input}_tokens_details`]: { cached_tokens: tokens.cachedInput },
    [`${output}_tokens`]: tokens.output,
    [`${output}_tokens_details`]: { reasoning_tokens: tokens.reasoning },
    total_tokens: tokens.input + tokens.output,
  };
}

function itemFor({ run, create, content, tool, namespace, input, answer, say }) {
  const call = { call_id: `call_${randomUUID()}` };
  if (run) return { ...call, type: 'function_call', name: 'exec_command', arguments: JSON.stringify({ cmd: run }) };
  if (create) return { ...call, type: 'custom_tool_call', name: 'apply_patch', input: patchAdding(create, content) };
  if (tool) return { ...call, type: 'function_call', name: tool, namespace, arguments: JSON.stringify(input) };

  const text = say ?? JSON.stringify(answer);
  return { type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] };
}

function patchAdding(file, content) {
  const lines = content.trimEnd().split('\n');
  return ['*** Begin Patch', `*** Add File: ${file}`, ...lines.map((line) => `+${line}`), '*** End Patch'].join('\n');
}
