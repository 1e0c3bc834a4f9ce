import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Config } from '../config/config.ts';
import { rulesFor } from '../sandbox/policy.ts';
import { Sandbox } from '../sandbox/sandbox.ts';
import { toAgentctlError } from '../system/errors.ts';
import { homePath } from '../system/home.ts';
import { superviseOutsideRun } from '../system/processes/supervise.ts';

/** Starts a sandbox as a run would. Its absence is a failure only where the configuration asks for one. */
export async function examineSandbox({ sandbox: isOn, sandboxRules }: Config, tree: string) {
  const sandbox = new Sandbox(fs.mkdtempSync(path.join(os.tmpdir(), 'agentctl-doctor-')), process.env);
  const rules = [...rulesFor('write', [tree]), ...rulesFor('hide', [homePath()])];
  const policy = { rules, network: sandboxRules?.network ?? true, temporaryName: 'check', mentions: [] };

  try {
    await sandbox.probe(policy, tree, (program) => superviseOutsideRun(program, 0));
    const use = isOn ? 'confines every run' : 'is used with --sandbox';
    return { status: 'ok', detail: `${sandbox.kind} works, and ${use}` } as const;
  } catch (error) {
    const { message, hint } = toAgentctlError(error);
    return { status: isOn ? 'failed' : 'absent', detail: message, hint } as const;
  } finally {
    sandbox.close();
  }
}
