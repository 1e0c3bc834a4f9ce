import { once } from 'node:events';
import http from 'node:http';
import { json } from 'node:stream/consumers';
import { anthropicMessages } from './anthropic-messages.js';
import { geminiContent } from './gemini-content.js';
import { openaiChat } from './openai-chat.js';
import { openaiResponses } from './openai-responses.js';

const FORMATS = [openaiResponses, anthropicMessages, geminiContent, openaiChat];

/** What every reply reports. `input` includes `cachedInput`, and `output` includes `reasoning`. */
export const TOKENS_PER_REPLY = { input: 1200, cachedInput: 300, output: 80, reasoning: 20 };

/**
 * A model on loopback that plays a script. Each turn of the agent gets the next step, and the last step repeats:
 * `{ run }`, `{ create, content }`, `{ tool, input, namespace? }`, `{ answer }`, `{ say }`,
 * `{ refuse: status, error? }` or `{ stall: true }`. It is also the agent's proxy, and lets nothing through.
 */
export async function startScriptedModel(workspace) {
  let steps = [];
  const turns = [];

  const server = http.createServer(async (request, response) => {
    const format = FORMATS.find(({ path }) => request.method === 'POST' && path.test(request.url.split('?')[0]));
    const body = format && (await json(request).catch(() => undefined));
    if (!body) return sendJson(response, 404, { error: { message: 'The scripted model has no such endpoint.' } });

    const isTurn = format.isTurn(body);
    const step = isTurn ? steps[Math.min(turns.length, steps.length - 1)] : { say: 'Noted.' };
    if (isTurn) turns.push(body);

    if (step.refuse) sendJson(response, step.refuse, format.refusal(step));
    else if (!step.stall) sendEvents(response, format.reply(step, { workspace, tokens: TOKENS_PER_REPLY, body }));
  });

  server.on('connect', (_request, socket) => {
    socket.on('error', () => {});
    socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    /** The request of each turn since the script was set. */
    turns,
    play(...script) {
      steps = script;
      turns.length = 0;
    },
    stop() {
      server.closeAllConnections();
      server.close();
    },
  };
}

function sendJson(response, status, body) {
  // opencode's retries cannot be switched off, only hurried.
  response.writeHead(status, { 'content-type': 'application/json', 'retry-after-ms': '10' }).end(JSON.stringify(body));
}

function sendEvents(response, events) {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  const nameOf = ({ type }) => (type ? `event: ${type}\n` : '');
  response.end(events.map((event) => `${nameOf(event)}data: ${JSON.stringify(event)}\n\n`).join(''));
}
