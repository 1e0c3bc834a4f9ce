import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { machineError, orUndefined } from '../system/errors.ts';
import { readSmallFile, removeTree } from '../system/files.ts';
import { Tail } from '../system/lines.ts';
import { packagePath } from '../system/package.ts';
import { realPath } from '../system/paths.ts';
import { findProgram, type Program, type ProgramExit } from '../system/processes/launch.ts';
import { oneLine } from '../system/text.ts';
import { bubblewrapArguments, TMP } from './bubblewrap.ts';
import { accessAt, type PathRule, type Policy, resolveRules, rulesFor } from './policy.ts';
import { IGNORED_SIGNALS, packEnvironment, REPORT_DESCRIPTOR, type Report } from './protocol.ts';
import { seatbeltProfile } from './seatbelt.ts';
import type { SandboxKind } from './settings.ts';

type Exit = ProgramExit & { leftovers: number };
/** Starts a program outside the sandbox, and leaves none of its processes behind. */
export type Supervise = (program: Program) => Promise<Exit>;

const PROBE_SECONDS = 120;
const LARGEST_REPORT_BYTES = 64 * 1024;
const SANDBOX_EXEC = '/usr/bin/sandbox-exec';
/** Its first argument is the file for the supervisor's report. */
const WRAPPER = `trap '' ${IGNORED_SIGNALS.join(' ')}; exec ${REPORT_DESCRIPTOR}>"$0"; exec "$@"`;

const INSTALL_ADVICE = 'Install it, for instance with `apt install bubblewrap` or `dnf install bubblewrap`.';
const NAMESPACE_ADVICE =
  'bubblewrap needs user namespaces. Ubuntu 23.10 and later allow them only with an AppArmor profile for bwrap, ' +
  'and a container has to be started with them allowed.';

/** Runs programs confined. Whenever it cannot, it throws SANDBOX_UNAVAILABLE, and the program has not run. */
export class Sandbox {
  readonly kind: SandboxKind = process.platform === 'darwin' ? 'sandbox-exec' : 'bubblewrap';
  readonly #folder: string;
  readonly #env: NodeJS.ProcessEnv;

  /** `folder` is for its own files, and `close` removes it. `env` is agentctl's, which no contract or worker has set. */
  constructor(folder: string, env: NodeJS.ProcessEnv) {
    this.#folder = folder;
    this.#env = env;
  }

  /** Runs the real command line, since a bubblewrap that is installed may still be forbidden to do its work. */
  async probe(policy: Policy, cwd: string, supervise: Supervise): Promise<void> {
    const program = { command: ['/bin/sh', '-c', ':'], cwd, env: {}, timeoutSeconds: PROBE_SECONDS, onOutput() {} };
    const { exitCode, stoppedBy, startError } = await this.run(program, policy, supervise);
    if (exitCode !== 0 && stoppedBy !== 'cancel')
      throw unavailable(`${this.kind} cannot run /bin/sh (${startError ?? stoppedBy ?? exitCode}).`, this.#advice(''));
  }

  async run(program: Program, policy: Policy, supervise: Supervise): Promise<Exit> {
    const reportFile = path.join(this.#folder, 'report');
    fs.mkdirSync(this.#folder, { recursive: true });
    fs.rmSync(reportFile, { force: true });

    const { command, env } = this.#confine(program, policy);
    const supervisor = [process.execPath, packagePath('dist', 'sandbox-supervisor.js')];
    const stderr = new Tail(1000);
    const exit = await supervise({
      ...program,
      command: ['/bin/sh', '-c', WRAPPER, reportFile, ...command, ...supervisor, ...program.command],
      env: { ...packEnvironment(env), LD_LIBRARY_PATH: this.#env.LD_LIBRARY_PATH },
      onOutput(stream, text) {
        if (stream === 'stderr') stderr.write(text);
        program.onOutput(stream, text);
      },
    });

    const lines = readSmallFile(reportFile, LARGEST_REPORT_BYTES)?.toString().trim() ?? '';
    // From outside, bubblewrap's own last process would be counted as a leftover.
    const outside = this.kind === 'bubblewrap' ? { ...exit, leftovers: 0 } : exit;
    if (lines !== '') return withReport(outside, lines.slice(lines.lastIndexOf('\n') + 1));
    if (exit.stoppedBy !== null || exit.startError !== null) return exit;

    // This must not pass for a check that failed: on the old code, that would count in the work's favour.
    const said = oneLine(stderr.text(), 400) || `it ended with ${exit.signal ?? exit.exitCode}`;
    throw unavailable(`${this.kind} could not start: ${said.replace(/\.$/, '')}.`, this.#advice(said));
  }

  close(): void {
    removeTree(this.#folder);
  }

  /** The words that go before a command, and the program's environment in the sandbox. */
  #confine(program: Program, policy: Policy): { command: string[]; env: NodeJS.ProcessEnv } {
    const own = [process.execPath, packagePath()].map(realPath);
    const resolved = (further: PathRule[]) => {
      const rules = resolveRules([...policy.rules, ...further]);
      return resolveRules([...rules, ...rulesFor('read', own).filter((rule) => accessAt(rules, rule.path) === 'hide')]);
    };
    const { SSH_AUTH_SOCK: _ssh, GPG_AGENT_INFO: _gpg, TMUX: _tmux, ...env } = program.env;

    if (this.kind === 'sandbox-exec') {
      // macOS cannot put one folder in the place of another, so its own temporary folders are shared.
      const rules = resolved(rulesFor('write', [TMP, os.tmpdir()]));
      return { command: [SANDBOX_EXEC, '-p', seatbeltProfile(rules, policy.network)], env };
    }

    const bwrap = this.#findBubblewrap();
    const rules = resolved([]);
    const temporaryFolder = path.join(this.#folder, policy.temporaryName);
    const emptyFile = path.join(this.#folder, 'empty');
    fs.mkdirSync(temporaryFolder, { recursive: true });
    fs.writeFileSync(emptyFile, '');

    const executable = findProgram(program.command[0] ?? '', program.cwd, env);
    const mentions = [
      ...[...own, process.execPath, ...(executable ? [realPath(executable)] : [])],
      ...[...policy.mentions, ...program.command, program.cwd, ...Object.values(env).map(String)],
      ...[...policy.rules, ...rules].filter(({ access }) => access !== 'hide').map((rule) => rule.path),
    ];
    const layout = { rules, network: policy.network, cwd: program.cwd, temporaryFolder, emptyFile, mentions };
    const temporaryVariables = ['TMPDIR', 'TMP', 'TEMP'].filter((name) => env[name] !== undefined);
    return {
      command: [bwrap, ...bubblewrapArguments(layout), '--'],
      env: { ...env, ...Object.fromEntries(temporaryVariables.map((name) => [name, TMP])) },
    };
  }

  #findBubblewrap(): string {
    if (process.platform !== 'linux')
      throw unavailable('There is none for this system.', 'On Windows, run agentctl in WSL 2.');

    const bwrap = findProgram('bwrap', '/', this.#env);
    if (bwrap === undefined) throw unavailable('bubblewrap (bwrap) is not on the PATH.', INSTALL_ADVICE);
    return bwrap;
  }

  #advice(said: string): string {
    if (this.kind === 'sandbox-exec') return 'It cannot start inside another sandbox, such as that of a lead agent.';
    const isForbidden = /namespace|[ug]id map|not permitted|RTM_NEW/i.test(said);
    return isForbidden ? NAMESPACE_ADVICE : 'Check the paths in `sandbox.write` and `sandbox.hide`.';
  }
}

function unavailable(cause: string, hint: string) {
  return machineError('SANDBOX_UNAVAILABLE', `No sandbox can be had. ${cause}`, hint);
}

/** The program could write to the report too, so the report can explain a failure and never makes a success. */
function withReport(exit: Exit, line: string): Exit {
  const report: Partial<Report> = orUndefined(() => JSON.parse(line)) ?? {};
  const textOrNull = (value: unknown) => (exit.exitCode !== 0 && typeof value === 'string' ? value : null);
  const [signal, startError] = [textOrNull(report.signal) ?? exit.signal, textOrNull(report.startError)];

  return {
    ...exit,
    exitCode: signal === null && startError === null ? exit.exitCode : null,
    signal,
    startError,
    leftovers: exit.stoppedBy === null ? Number(report.leftovers) || exit.leftovers : 0,
  };
}
