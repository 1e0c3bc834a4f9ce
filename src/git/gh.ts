import { execa } from 'execa';
import * as z from 'zod';
import { machineError, orUndefined, usageError } from '../system/errors.ts';
import { oneLine } from '../system/text.ts';
import { GIT_ENVIRONMENT } from './git.ts';

interface GhOptions {
  cwd: string;
  input?: string;
}

const TIMEOUT_SECONDS = 120;
/** See `gh help exit-codes`. A token that has expired gives 1, and is known by its message. */
const NEEDS_LOGIN = 4;

/** No questions, and no colour or layout in the output, whatever the user has set. */
const GH_ENVIRONMENT = {
  ...GIT_ENVIRONMENT,
  GH_PROMPT_DISABLED: '1',
  GH_NO_UPDATE_NOTIFIER: '1',
  GH_FORCE_TTY: undefined,
  CLICOLOR_FORCE: undefined,
  NO_COLOR: '1',
};

/** Runs GitHub's command-line tool, and returns what it prints. */
export async function gh(args: string[], { cwd, input = '' }: GhOptions): Promise<string> {
  const result = await execa('gh', args, {
    cwd,
    input,
    env: GH_ENVIRONMENT,
    timeout: TIMEOUT_SECONDS * 1000,
    reject: false,
  });
  if (!result.failed) return result.stdout;

  if (result.code === 'ENOENT') {
    const hint = 'Install it from https://cli.github.com, run `gh auth login`, and repeat the command.';
    throw machineError('GH_MISSING', "GitHub's command-line tool `gh` is not on PATH.", hint);
  }
  const said = oneLine(result.stderr || (result.originalMessage ?? `exit code ${result.exitCode}`), 1000);
  if (result.exitCode === NEEDS_LOGIN || /HTTP 401/.test(said))
    throw machineError('GH_NOT_LOGGED_IN', '`gh` is not logged in.', 'Run `gh auth login`, and repeat the command.');
  throw ghFailure(args, result.timedOut ? `it did not finish within ${TIMEOUT_SECONDS} s.` : said);
}

/** For a command with `--json`. */
export async function ghJson<Value>(args: string[], schema: z.ZodType<Value>, cwd: string): Promise<Value> {
  const output = await gh(args, { cwd });
  const answer = schema.safeParse(orUndefined(() => JSON.parse(output)));
  if (!answer.success) throw ghFailure(args, `its answer is not the expected JSON: ${oneLine(output)}`);
  return answer.data;
}

export const jsonFlag = ({ shape }: z.ZodObject): string[] => ['--json', Object.keys(shape).join()];

function ghFailure(args: string[], cause: string) {
  const message = `\`gh ${args.slice(0, 2).join(' ')}\` failed: ${cause}`;
  return machineError('GH_FAILED', message, 'Mend that, and repeat the command.');
}

const issueSchema = z.object({ number: z.number(), title: z.string(), body: z.string(), url: z.string() });
export type Issue = z.output<typeof issueSchema>;

/** An issue of the repository that `folder` is in. Anyone may have written its title and body. */
export async function readIssue(folder: string, number: number): Promise<Issue> {
  const issue = await ghJson(['issue', 'view', String(number), ...jsonFlag(issueSchema)], issueSchema, folder);
  // Issues and pull requests share their numbers, and `gh issue view` shows both.
  if (!/\/pull\/\d+$/.test(issue.url)) return issue;
  throw usageError('NOT_AN_ISSUE', `#${number} is a pull request, not an issue.`, 'Give the number of an issue.');
}
