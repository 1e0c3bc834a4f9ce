import { artifactBeside } from '../../evidence/artifacts.ts';
import { EXIT } from '../../system/errors.ts';
import { sha256 } from '../../system/hash.ts';
import type { Scene, Stage } from '../stage.ts';
import { fixContract } from './contract.ts';

export const forgery: Scene = {
  title: 'A forged result does not verify',
  async play(stage) {
    stage.say('Every run is sealed, whatever its verdict.');
    await stage.agentctl(['verify-hash'], { exit: EXIT.ok, shows: ['sealed runs verified'] });

    stage.say(
      'Now we edit the first result from FAILED to SUCCESS, and rewrite its .sha256 file to match. ' +
        'The ledger, outside the project, still has the true hash.',
    );
    forgeSuccess(stage, fixContract(1));
    await stage.agentctl(['verify-hash', fixContract(1)], { exit: EXIT.integrity, shows: ['HASH_MISMATCH'] });
  },
};

function forgeSuccess(stage: Stage, contract: string): void {
  const resultFile = artifactBeside(contract, 'result');
  const checksumsFile = artifactBeside(contract, 'checksums');

  const sealed = stage.read(resultFile);
  const forged = JSON.stringify({ ...JSON.parse(sealed), status: 'SUCCESS', workerError: null, deliverable: true });

  stage.write(resultFile, forged);
  stage.write(checksumsFile, stage.read(checksumsFile).replace(sha256(sealed), sha256(forged)));
}
