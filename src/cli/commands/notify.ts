import type { Announcement, Delivery } from '../../flows/runtime/announce.ts';
import { notify } from '../../flows/runtime/notify.ts';
import { EXIT, type ExitCode } from '../../system/errors.ts';
import type { CommonInput } from '../define.ts';
import { present, tell } from '../output.ts';
import { FAIL, PASS } from '../views/style.ts';
import { observeFlow } from '../waiting.ts';

export async function run({ status, title, message, json }: CommonInput & Announcement): Promise<ExitCode> {
  const delivery = await observeFlow((observer) => notify(process.cwd(), { status, title, message }, observer));

  present(json, delivery, deliveryView);
  if (delivery.failures.length === 0) return EXIT.ok;

  if (!json) tell('Check the address, key or command of each channel that failed, and repeat the command.');
  return EXIT.machine;
}

function deliveryView({ delivered, failures }: Delivery): string {
  return [
    ...delivered.map((channel) => `${PASS} ${channel}  delivered`),
    ...failures.map(({ channel, error }) => `${FAIL} ${channel}  ${error}`),
  ].join('\n');
}
