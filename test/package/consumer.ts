// A user's program. It is compiled against the installed package, and run in a copy of the example.
import { readFileSync } from 'node:fs';
import { awaitRun, dispatch, parseContract, type RunStatus, verifyHash } from '@agentctl/cli';

const file = 'contracts/pages__last-page__d1.pending.md';
const scope: string[] = parseContract(readFileSync(file), file).scope;

const { runId } = await dispatch(file, { timeoutSeconds: 600 });
const awaited = await awaitRun(runId);
if (!awaited.finished) throw new Error(`The run is still ${awaited.run.status}.`);

const status: RunStatus = awaited.result.status;
const verified: boolean = (await verifyHash(runId, { expect: awaited.result.resultHash })).ok;
console.log(JSON.stringify({ scope, status, verified }));

// @ts-expect-error If the result's type had decayed to `any`, this would compile.
export const wrong: number = awaited.result.status;
