import { formatDuration } from '../system/clock.ts';
import { unique } from '../system/collections.ts';
import { listSome, oneLine } from '../system/text.ts';
import { kindInfoOf } from './kinds.ts';
import { resetTimeIn } from './reset-time.ts';
import type { Worker, WorkerFailure, WorkerFailureCode } from './worker.ts';

type ReportedCode = Exclude<WorkerFailureCode, 'DEADLINE' | 'IDLE' | 'WORKER_NOT_FOUND' | 'PERMISSION_DENIED'>;

/** What an agent said about its own failure. Never the model's words or a tool's output: those can quote anything. */
interface AgentError {
  message: string;
  httpStatus?: number | null;
  resetAt?: string | null;
}

const LONGEST_MESSAGE = 600;
const CRASH_HINT = 'Read the end of the log with `agentctl logs <run> --tail 50`.';
const HTTP_STATUS = /\b(?:status|http|code|error)\W{0,3}([45]\d\d)\b/i;

export const REJECTED_FLAG =
  /(?:unknown|unexpected|unrecognized|invalid) (?:option|argument|flag|subcommand|value)|flags? provided but not defined/i;
export const LOST_CONVERSATION =
  /\bno (?:\w+ )?(?:conversation|rollout|session|thread)s? found|(?:conversation|session|thread):? (?:\S+ ){0,2}(?:not found|does not exist)|unknown (?:conversation|session|thread)\b|invalid session id/i;
const USAGE_LIMIT =
  /(?:usage|rate|session|weekly).?limit|hit your limit|too many requests|(?<!disk )quota|resource.exhausted/i;
const NO_CREDIT = /credit balance|insufficient.(?:balance|credit|funds|quota)|out of credits|billing.error/i;

/** An agent retries a failed login for minutes. The first retries can succeed, once it has refreshed its token. */
const MOST_AUTH_RETRIES = 3;

/** The first that matches decides. */
const CODE_BY_WORDING: [ReportedCode, RegExp][] = [
  ['WORKER_SETUP', REJECTED_FLAG],
  ['WORKER_SETUP', LOST_CONVERSATION],
  ['RATE_LIMIT', USAGE_LIMIT],
  ['RATE_LIMIT', NO_CREDIT],
  ['AUTH', /unauthori[sz]ed|unauthenticated|authenticat(?:e|ion)|api.?key|(?:access|refresh|oauth) token/i],
  ['AUTH', /not (?:logged|signed) in|signed out|\b(?:log|sign) ?in\b|missing environment variable|set an auth method/i],
  ['WORKER_SETUP', /cannot be used|error loading config|invalid.(?:json.)?schema/i],
  ['WORKER_SETUP', /(?:unknown|invalid|selected) model|model.{0,80}(?:not.found|not supported|not exist)/i],
  ['PROVIDER_DOWN', /overloaded|high demand|at capacity|unavailable|server.error|bad gateway|request timed out/i],
  ['PROVIDER_DOWN', /stream disconnected|error sending request|unable to connect|connection (?:error|failed|refused)/i],
  ['PROVIDER_DOWN', /\bE(?:CONNRESET|CONNREFUSED|NOTFOUND|TIMEDOUT|AI_AGAIN)\b/],
];

export function classifyError(worker: Worker, error: AgentError): WorkerFailure {
  const said = oneLine(error.message, LONGEST_MESSAGE) || 'it gave no reason';
  const status = error.httpStatus ?? Number(HTTP_STATUS.exec(said)?.[1]);
  const byWording = CODE_BY_WORDING.find(([, pattern]) => pattern.test(said))?.[0];
  // Some services answer an exhausted quota with 403.
  const code =
    status === 403 && byWording === 'RATE_LIMIT' ? byWording : (codeOfStatus(status) ?? byWording ?? 'WORKER_CRASHED');
  const resetAt = code === 'RATE_LIMIT' ? (error.resetAt ?? resetTimeIn(said, new Date())) : null;

  const [what, hint] = explain(code, worker, resetAt);
  return { code, message: `${worker.name} ${what}: ${said}`, hint, resetAt };
}

/** Whether to stop an agent that keeps retrying, after it has had this error `times` in a row. */
export function isRetryUseless({ code, message }: WorkerFailure, times: number): boolean {
  if (code === 'AUTH') return times >= MOST_AUTH_RETRIES;
  return code === 'RATE_LIMIT' && (NO_CREDIT.test(message) || /hit your (?:\w+ )?limit|check your plan/i.test(message));
}

function codeOfStatus(status: number): ReportedCode | undefined {
  if (status === 401 || status === 403) return 'AUTH';
  if (status === 402 || status === 429) return 'RATE_LIMIT';
  if (status === 404) return 'WORKER_SETUP';
  return status >= 500 ? 'PROVIDER_DOWN' : undefined;
}

function explain(code: ReportedCode, worker: Worker, resetAt: string | null): [what: string, hint: string] {
  const login = kindInfoOf(worker).agent?.login ?? 'Log in';
  const when = resetAt ? `after ${resetAt}` : 'once the limit has reset or the account has credit';
  const setup = `the agent's version, the model, any session_id, and workers.${worker.name} in agentctl.config.json`;

  const explanations: Record<ReportedCode, [string, string]> = {
    AUTH: ['could not log in', `${login}, or correct its API key. Then repeat the command.`],
    RATE_LIMIT: ['reached a usage limit', `Repeat the command ${when}, or choose another worker with --worker.`],
    PROVIDER_DOWN: ['could not reach its model', 'Check the network and the provider, then repeat the command.'],
    WORKER_SETUP: ['is not set up for this run', `Check ${setup}.`],
    WORKER_CRASHED: ['failed', CRASH_HINT],
  };
  return explanations[code];
}

export function workerFailure(code: WorkerFailureCode, message: string, hint: string): WorkerFailure {
  return { code, message, hint, resetAt: null };
}

export function startFailure(worker: Worker, cause: string): WorkerFailure {
  const [, hint] = explain('WORKER_SETUP', worker, null);
  return workerFailure('WORKER_SETUP', `${worker.name} could not be started: ${oneLine(cause)}`, hint);
}

export function setupFailure(worker: Worker, reason: string): WorkerFailure {
  const [what, hint] = explain('WORKER_SETUP', worker, null);
  return workerFailure('WORKER_SETUP', `${worker.name} ${what}: ${reason}.`, hint);
}

/** `how` completes a sentence that starts with the worker: "exited with 3". */
export function crashFailure(worker: Worker, how: string, stderr: string): WorkerFailure {
  const detail = stderr === '' ? '.' : `: ${stderr}`;
  return workerFailure('WORKER_CRASHED', `${worker.name} ${how}${detail}`, CRASH_HINT);
}

export function deadlineFailure(worker: Worker, seconds: number, activity: string | null = null): WorkerFailure {
  const message = `${worker.name} did not finish within ${formatDuration(seconds * 1000)}.${lastSeen(activity)}`;
  const hint = 'Its edits are kept, and `agentctl retry <run> --dispatch` goes on from there with more time.';
  return workerFailure('DEADLINE', message, hint);
}

export function idleFailure(worker: Worker, seconds: number, activity: string | null): WorkerFailure {
  const message = `${worker.name} printed nothing for ${formatDuration(seconds * 1000)}.${lastSeen(activity)}`;
  const hint =
    'It may be waiting for a permission or for input. If it is only slow, raise idleSeconds in agentctl.config.json.';
  return workerFailure('IDLE', message, hint);
}

export function deniedFailure(worker: Worker, tools: string[]): WorkerFailure {
  const message = `${worker.name} gave no answer after it was denied ${listSome(tools)}.`;
  const hint = `Allow that in the agent's own settings, or with workers.${worker.name}.args in agentctl.config.json.`;
  return workerFailure('PERMISSION_DENIED', message, hint);
}

function lastSeen(activity: string | null): string {
  return activity === null ? '' : ` Last activity: ${activity}`;
}

interface FlagRejection {
  /** Empty when the agent's message does not name the flag. */
  flags: string[];
  said: string;
}

/** Whether an agent that refused to start did so over its command line. */
export function flagRejection(command: string[], stderr: string): FlagRejection | null {
  const given = unique(command.flatMap((word) => /^--?[a-z][\w-]*/i.exec(word) ?? []));
  const said = stderr.split('\n').find((line) => REJECTED_FLAG.test(line));
  if (said !== undefined) return { flags: given.filter((flag) => mentions(said, flag)), said: oneLine(said) };

  // opencode prints its help and nothing else.
  const isHelp = /^[ \t]*Options:/m.test(stderr) && stderr.includes('--help');
  const unlisted = given.filter((flag) => !new RegExp(`(?<![\\w-])${flag}(?![\\w-])`).test(stderr));
  return isHelp && unlisted.length > 0 ? { flags: unlisted, said: 'its help does not list that' } : null;
}

export function flagFailure(worker: Worker, { flags, said }: FlagRejection, version: string | null): WorkerFailure {
  const isUsersOwnFlag = flags.some((flag) => worker.args.some((word) => word.split('=')[0] === flag));
  const rejected = listSome(flags) || 'its arguments';
  const message = `${worker.name} ${version ?? '(version unknown)'} does not accept ${rejected}: ${said}`;
  const hint = isUsersOwnFlag
    ? `Correct workers.${worker.name}.args in agentctl.config.json.`
    : 'Update agentctl, or install the version of the agent that docs/workers.md lists. `agentctl doctor` checks every flag.';
  return workerFailure('WORKER_SETUP', message, hint);
}

/** Parsers name a flag with two dashes, one or none. */
function mentions(line: string, flag: string): boolean {
  return new RegExp(`(?<![\\w-])-{0,2}${flag.replace(/^-+/, '')}(?![\\w-])`).test(line);
}
