import { createHash } from 'node:crypto';

/** A stream of choices. Each name has its own, so that one lane's pace does not change what another chooses. */
export function randomStream(seed, name) {
  let drawn = 0;
  const fraction = () => createHash('sha256').update(`${seed}/${name}/${drawn++}`).digest().readUInt32BE() / 2 ** 32;

  return {
    below: (limit) => Math.floor(fraction() * limit),
    chance: (odds) => fraction() < odds,
    pick: (items) => items[Math.floor(fraction() * items.length)],
  };
}
