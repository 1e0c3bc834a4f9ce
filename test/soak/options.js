import { randomInt } from 'node:crypto';
import { parseArgs } from 'node:util';

const FULL_KILLS = 500;
const USAGE = 'Usage: npm run soak -- [--short] [--kills <n>] [--seed <n>] [--minutes <n>]';

export function readOptions() {
  try {
    if (process.platform !== 'linux') throw new Error('The soak finds its processes in /proc, so it needs Linux.');

    const text = { type: 'string' };
    const { values } = parseArgs({ options: { short: { type: 'boolean' }, kills: text, seed: text, minutes: text } });
    const kills = wholeNumber(values, 'kills') ?? (values.short ? 40 : FULL_KILLS);
    return {
      kills,
      seed: wholeNumber(values, 'seed') ?? randomInt(1, 1_000_000),
      minutes: wholeNumber(values, 'minutes') ?? 5 + Math.ceil(kills / 20),
      lanesAFlow: values.short ? 1 : 2,
      // A shorter storm may be over before that many have piled up.
      leastLive: kills >= FULL_KILLS ? 30 : 0,
    };
  } catch (error) {
    console.error(`${error.message}\n${USAGE}`);
    process.exit(2);
  }
}

function wholeNumber(values, name) {
  if (values[name] === undefined) return undefined;
  if (/^[1-9]\d*$/.test(values[name])) return Number(values[name]);
  throw new Error(`--${name} takes a whole number above 0, not "${values[name]}".`);
}
