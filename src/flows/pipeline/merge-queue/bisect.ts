/**
 * How many tasks of a batch can be merged, counted from the first. `passes` checks the first `count` of them together.
 * The answer is 0 or a count that has passed. Unless it is the whole batch, one more task has been seen to fail.
 */
export async function countMergeable(size: number, passes: (count: number) => Promise<boolean>): Promise<number> {
  let [good, bad] = [0, size + 1];
  for (let count = size; count > good; count = Math.floor((good + bad) / 2)) {
    if (await passes(count)) good = count;
    else bad = count;
  }
  return good;
}
