import fc from 'fast-check';

export const SEEDED = { seed: 10, numRuns: 150 };

/** Text made of a grammar's own pieces, which gets far deeper than random characters do. */
export const soup = (pieces, maxLength = 20) => fc.string({ unit: fc.constantFrom(...pieces), maxLength, size: 'max' });

export const awkwardText = soup([...'"\'\\{}[],: \n`aé😀\u2028', '```', '\\"', '"tasks"']);

export const chunkSizes = fc.array(fc.oneof(fc.integer({ min: 1, max: 4 }), fc.integer({ min: 1, max: 300 })), {
  minLength: 1,
});

/** Cuts `text` into pieces of these sizes, over and over. As after decoding, no character is split. */
export function chunksOf(text, sizes) {
  const characters = [...text];
  const chunks = [];
  while (characters.length > 0) chunks.push(characters.splice(0, sizes[chunks.length % sizes.length]).join(''));
  return chunks;
}

export const jsonLines = (events, newline = '\n') => events.map((event) => JSON.stringify(event) + newline).join('');
