const STATUSES = { 400: 'INVALID_ARGUMENT', 401: 'UNAUTHENTICATED', 429: 'RESOURCE_EXHAUSTED' };

/** Google's generateContent API, with the tools of Gemini CLI. */
export const geminiContent = {
  path: /:streamGenerateContent$/,

  isTurn: (body) => body.tools?.length > 0,

  reply: (step, { tokens }) => [
    {
      candidates: [{ index: 0, finishReason: 'STOP', content: { role: 'model', parts: [partFor(step)] } }],
      // This API counts reasoning apart from the rest of the output.
      usageMetadata: {
        promptTokenCount: tokens.input,
        cachedContentTokenCount: tokens.cachedInput,
        candidatesTokenCount: tokens.output - tokens.reasoning,
        thoughtsTokenCount: tokens.reasoning,
        totalTokenCount: tokens.input + tokens.output,
      },
    },
  ],

  refusal: ({ refuse, error }) => ({
    error: { code: refuse, message: `Scripted refusal ${refuse}`, status: STATUSES[refuse] ?? 'INTERNAL', ...error },
  }),
};

function partFor({ run, create, content, tool, input, answer, say }) {
  if (run) return { functionCall: { name: 'run_shell_command', args: { command: run } } };
  if (create) return { functionCall: { name: 'write_file', args: { file_path: create, content } } };
  if (tool) return { functionCall: { name: tool, args: input } };
  return { text: say ?? JSON.stringify(answer) };
}
