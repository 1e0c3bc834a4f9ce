import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { openBoard } from '../support/board.js';
import { BIN, isAlive, until } from '../support/sandbox.js';
import { BUTTONS } from './states.js';

export const INTERFACES = ['the board', 'the command line'];
export const LONG = { timeout: 600_000 };
export const WORDS = 'Mend';

/** What the command line lists as the next commands. */
const LISTINGS = {
  pipeline: async (box, { state }) => {
    const { items } = await box.json(['pipeline', 'attention', '--all-projects'], { cwd: box.user });
    return items.filter((item) => item.state === state).map(({ next }) => next);
  },
  phase: async (box) => {
    const { phases, drafts } = await box.json(['phase', 'status']);
    return [...phases, ...drafts].flatMap(({ waiting }) => waiting?.next ?? []);
  },
  longrun: async (box) => [(await box.json(['longrun', 'status'])).next],
};

/** Takes a flow from one waiting state to the next: with the board's button, or by pasting the command into a shell elsewhere. */
export async function walker(box, flow, through = 'the board') {
  const board = await openBoard(box);
  const passed = new Set();
  const isPipeline = !(flow in LISTINGS);
  const program = `#!/bin/sh\nexec '${process.execPath}' '${BIN}' "$@"\n`;
  fs.writeFileSync(path.join(box.bin, 'agentctl'), program, { mode: 0o755 });

  const shell = (script) =>
    new Promise((resolve) => {
      execFile('sh', ['-c', script], { cwd: box.user, env: box.env }, (_, stdout, stderr) => resolve(stdout + stderr));
    });

  const plans = async () => (await board.ask('/plans')).pipeline;
  const isIdle = async () => (await plans()).every(({ hasScheduler }) => !hasScheduler);
  const delivered = () =>
    until(async () => (await plans()).every(({ state, hasScheduler }) => state === 'delivered' && !hasScheduler));

  async function reaches(state) {
    let needs;
    const find = async () => {
      needs = await board.needs();
      return needs.find((need) => need.state === state);
    };
    return until(find).catch((cause) => {
      throw new Error(`Nothing came to wait in ${state}: ${JSON.stringify(needs, null, 2)}`, { cause });
    });
  }

  /** `first` is what a person does before going on. */
  async function leave(state, { first } = {}) {
    await reaches(state);
    if (isPipeline) await until(isIdle);
    const need = await reaches(state);
    const offer = need.offers.find(({ action }) => action === BUTTONS[flow][state]);
    expect(offer, `${state} has no button`).toBeDefined();

    const listed = await LISTINGS[isPipeline ? 'pipeline' : flow](box, need);
    expect(listed).toContainEqual(isPipeline ? need.next : expect.stringMatching(/^agentctl /));
    await first?.(need);

    let said = '';
    if (through === 'the board') expect(await board.act(offer, WORDS, { runPhase: true })).toMatchObject({ http: 200 });
    else said = await shell(need.next.replace(/, (then|or) /g, '; ').replace(/<[a-z ]+>/g, WORDS));

    const offered = (await board.needs()).flatMap(({ offers }) => offers);
    expect(offered, `It still waits in ${state}. ${said}`).not.toContainEqual(offer);
    passed.add(state);
    return need;
  }

  async function end() {
    await until(async () => (await board.needs()).length === 0);
    expect([...passed].sort()).toEqual(Object.keys(BUTTONS[flow]).sort());
  }
  return { board, reaches, leave, delivered, end };
}

export async function kill(pid) {
  process.kill(pid, 'SIGKILL');
  await until(() => !isAlive(pid));
}
