/* A family makes hostile input of about a given number of characters. */

const shown = (text) => JSON.stringify(text.length > 30 ? `…${text.slice(-30)}` : text);

/** Each unit repeated, between a fixed start and end. */
export function runs(units, before = '', after = '') {
  return [...units].map((unit) => ({
    name: `${shown(before)} + n × ${shown(unit)} + ${shown(after)}`,
    make: (size) => before + unit.repeat(size / unit.length) + after,
  }));
}

export function nested(open, close, before = '', after = '') {
  return {
    name: `n × ${shown(open)} + n × ${shown(close)}`,
    make(size) {
      const depth = size / (open + close).length;
      return before + open.repeat(depth) + close.repeat(depth) + after;
    },
  };
}

/** Items that all differ, which is what makes a search of a list slow. */
export function numbered(item, before = '', after = '') {
  return {
    name: `${shown(before)} + n different ${shown(item('N'))}`,
    make: (size) =>
      before + Array.from({ length: size / item(10_000).length }, (_, index) => item(10_000 + index)).join('') + after,
  };
}
