import { execFile, execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { expect, vi } from 'vitest';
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

  const paste = (text) => shell(text.replace(/, (then|or) /g, '; ').replace(/<[a-z ]+>/g, WORDS));

  /** Waits until no scheduler, phase or long run is at work. Each has the project in its arguments, and holds its lock to its end. */
  const idle = () =>
    vi.waitUntil(() => !execFileSync('ps', ['-A', '-ww', '-o', 'args='], { encoding: 'utf8' }).includes(box.repo), {
      ...LONG,
      interval: 150,
    });

  async function delivered() {
    await idle();
    const { pipeline } = await board.ask('/plans');
    expect(pipeline.filter(({ state }) => state !== 'delivered')).toEqual([]);
  }

  async function reaches(state) {
    await idle();
    let needs;
    const find = async () => {
      needs = await board.needs();
      return needs.find((need) => need.state === state);
    };
    return until(find).catch((cause) => {
      throw new Error(`Nothing came to wait in ${state}: ${JSON.stringify(needs, null, 2)}`, { cause });
    });
  }

  /** Pastes the command of a state, in a walk that otherwise presses buttons. It must start a run, or change the stop. */
  async function tryCommand(state) {
    const { next, offers } = await reaches(state);
    const { total } = await board.ask('/runs');
    const said = await paste(next.slice(next.indexOf('agentctl ')));

    const isAtSameStop = (await board.needs()).some((need) => isDeepStrictEqual(need.offers, offers));
    if (isAtSameStop) expect((await board.ask('/runs')).total, said).toBeGreaterThan(total);
  }

  /** `first` is what a person does before going on. */
  async function leave(state, { first } = {}) {
    const need = await reaches(state);
    const offer = need.offers.find(({ action }) => action === BUTTONS[flow][state]);
    expect(offer, `${state} has no button`).toBeDefined();

    // Every flow has a walk through the board, so one through the command line would only repeat this.
    if (through === 'the board') {
      const listed = await LISTINGS[isPipeline ? 'pipeline' : flow](box, need);
      expect(listed).toContainEqual(isPipeline ? need.next : expect.stringMatching(/^agentctl /));
    }
    await first?.(need);

    let said = '';
    if (through === 'the board') expect(await board.act(offer, WORDS, { runPhase: true })).toMatchObject({ http: 200 });
    else said = await paste(need.next);

    const offered = (await board.needs()).flatMap(({ offers }) => offers);
    expect(offered, `It still waits in ${state}. ${said}`).not.toContainEqual(offer);
    passed.add(state);
    return need;
  }

  async function end() {
    await idle();
    expect(await board.needs()).toEqual([]);
    expect([...passed].sort()).toEqual(Object.keys(BUTTONS[flow]).sort());
  }
  return { board, idle, reaches, tryCommand, leave, delivered, end };
}

export async function kill(pid) {
  process.kill(pid, 'SIGKILL');
  await until(() => !isAlive(pid));
}
