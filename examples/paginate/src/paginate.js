/** How many pages a list takes. An empty list still has one page to show. */
export function pageCount(total, pageSize) {
  if (!Number.isInteger(pageSize) || pageSize < 1) {
    throw new RangeError(`pageSize must be a whole number, 1 or more, but is ${pageSize}`);
  }
  return Math.max(1, Math.floor(total / pageSize));
}

/** One page of `items`, counted from 1. A number out of range gives the nearest page. */
export function paginate(items, { page = 1, pageSize = 10 } = {}) {
  const pages = pageCount(items.length, pageSize);
  const current = Math.min(Math.max(1, page), pages);
  const start = (current - 1) * pageSize;

  return {
    items: items.slice(start, start + pageSize),
    page: current,
    pages,
    previous: current > 1 ? current - 1 : null,
    next: current < pages ? current + 1 : null,
  };
}
