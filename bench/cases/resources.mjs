import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { inLedger } from '../support/ledger.mjs';
import { cpuSeconds, interleaved, mebibytes, watch } from '../support/measure.mjs';
import { RALPHY_TASK } from '../support/peers.mjs';
import { AGENTCTL, withProject } from '../support/project.mjs';
import { limitRow, raceRow, time } from '../support/rows.mjs';

const QUIET_SECONDS = 20;

export function output() {
  return withProject({}, async (project) => {
    const peaks = {};
    const flood = (name, command, megabytes) => async () => {
      const { ms, peak } = await watch(project, command(), { STAND_IN_MEGABYTES: String(megabytes) });
      peaks[name] = Math.max(peaks[name] ?? 0, peak);
      return ms;
    };

    const ms = await interleaved(3, {
      hundred: flood('hundred', () => project.dispatchCommand(), 100),
      ralphy: flood('ralphy', () => RALPHY_TASK, 100),
      thousand: flood('thousand', () => project.dispatchCommand(), 1000),
    });
    return [
      raceRow('100 MB of worker output', ms.hundred, ['ralphy', ms.ralphy]),
      limitRow('… the largest process', peaks.hundred, 'MiB', 120),
      { work: "… ralphy's", figure: `${Math.round(peaks.ralphy)} MiB` },
      limitRow(`1 GB, in ${time(ms.thousand)}: the largest process`, peaks.thousand, 'MiB', 120),
    ];
  });
}

export function waiting() {
  return withProject({}, async (project) => {
    const { runId, release } = project.quietRun();
    const { runnerPid } = project.agentctl('status', runId);
    await sleep(3000);

    const before = cpuSeconds(runnerPid);
    await sleep(QUIET_SECONDS * 1000);
    const [share, memory] = [(cpuSeconds(runnerPid) - before) / QUIET_SECONDS, mebibytes(runnerPid, 'VmRSS')];
    release();
    project.agentctl('await', runId);

    const { latency } = await interleaved(11, { latency: () => fromSealToReturn(project) });
    return [
      limitRow('A runner waiting on a quiet worker', memory, 'MiB', 70),
      limitRow('… its share of a core', share * 100, '%', 1),
      limitRow('From the seal to `await` returning', latency, 'ms', 50),
    ];
  });
}

async function fromSealToReturn(project) {
  const { runId, release } = project.quietRun();
  const waiter = project.start([...AGENTCTL, 'await', runId]);
  await sleep(500);
  release();

  const [code] = await once(waiter, 'exit');
  const returnedAt = Date.now();
  if (code !== 0) throw new Error(`await exited with ${code}`);

  const sealed = "SELECT createdAt FROM events WHERE type = 'run:sealed' ORDER BY id DESC";
  return returnedAt - Date.parse(inLedger(project, (ledger) => ledger.prepare(sealed).get()).createdAt);
}
