import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LayeredMap } from '../../src/snapshot/layered-map.ts';

const KEYS = [...'abcde'];
const changes = fc.dictionary(fc.constantFrom(...KEYS), fc.option(fc.record({ size: fc.nat() }), { freq: 2 }));

test('every copy reads as a map would after the same changes, whatever is done to later copies', () => {
  const property = fc.property(fc.array(changes, { maxLength: 8 }), (rounds) => {
    const copies = [[new LayeredMap(), new Map()]];
    for (const round of rounds) {
      const [layered, model] = copies.at(-1);
      const entries = Object.entries(round);
      copies.push([layered.with(entries), new Map([...new Map([...model, ...entries])].filter(([, value]) => value))]);
    }

    for (const [layered, model] of copies) {
      expect(new Map(layered)).toEqual(model);
      expect(layered.size).toBe(model.size);
      expect(layered.keys().sort()).toEqual([...model.keys()].sort());
      expect(KEYS.map((key) => [layered.has(key), layered.get(key)])).toEqual(
        KEYS.map((key) => [model.has(key), model.get(key)]),
      );
    }
  });
  fc.assert(property, { seed: 50_000, numRuns: 300 });
});
