import { randomUUID } from 'node:crypto';
import path from 'node:path';

const ERROR_TYPES = { 401: 'authentication_error', 429: 'rate_limit_error' };

/** Anthropic's Messages API, with the tools of Claude Code. */
export const anthropicMessages = {
  path: /^\/v1\/messages$/,

  /** Requests without tools are side jobs, such as naming the conversation. */
  isTurn: (body) => body.tools?.length > 0,

  reply(step, { workspace, tokens, body }) {
    const { block, delta } = step.say === undefined ? toolUse(...toolFor(step, workspace)) : text(step.say);
    const message = {
      id: `msg_${randomUUID()}`,
      type: 'message',
      role: 'assistant',
      model: body.model,
      content: [],
      // This API counts cached input apart from the rest.
      usage: {
        input_tokens: tokens.input - tokens.cachedInput,
        cache_read_input_tokens: tokens.cachedInput,
        output_tokens: 0,
      },
    };

    return [
      { type: 'message_start', message },
      { type: 'content_block_start', index: 0, content_block: block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      {
        type: 'message_delta',
        delta: { stop_reason: block.type === 'text' ? 'end_turn' : 'tool_use' },
        usage: { output_tokens: tokens.output },
      },
      { type: 'message_stop' },
    ];
  },

  refusal: ({ refuse }) => ({
    type: 'error',
    error: { type: ERROR_TYPES[refuse] ?? 'api_error', message: `Scripted refusal ${refuse}` },
  }),
};

function toolFor({ run, create, content, tool, input, answer }, workspace) {
  if (run) return ['Bash', { command: run }];
  if (create) return ['Write', { file_path: path.join(workspace, create), content }];
  if (tool) return [tool, input];
  return ['StructuredOutput', answer];
}

function toolUse(name, input) {
  return {
    block: { type: 'tool_use', id: `toolu_${randomUUID()}`, name, input: {} },
    delta: { type: 'input_json_delta', partial_json: JSON.stringify(input) },
  };
}

function text(content) {
  return { block: { type: 'text', text: '' }, delta: { type: 'text_delta', text: content } };
}
