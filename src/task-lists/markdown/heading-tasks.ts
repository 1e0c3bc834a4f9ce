import { groupBy } from '../../system/collections.ts';
import { isTicked, readWords } from './box.ts';
import { ancestry, type Item, type Outline, type Section } from './outline.ts';
import { namesCriteria, stateFromTitle } from './wording.ts';

/** The id of a heading such as `T004: Store a loan` or `Task 2.1`. A bare number is only that of a section. */
export function headingId(section: Section): string | null {
  const words = section.text.replace(/^[^\p{L}\d*[]+/u, '');
  return !section.isTitle && /^[*[]*(Task \d|T-?\d|[A-Z]{2,6}-\d|[A-Z]\d-\d+:)/.test(words)
    ? readWords(words).id
    : null;
}

/** The paragraph above a box's list, such as `**Acceptance**:`. */
export function labelOf(item: Item): string {
  return item.section.prose.findLast(({ line, text }) => line < item.line && text.trim() !== '')?.text ?? '';
}

/**
 * Some lists have a heading for each task, and boxes for its criteria or steps. This gives the task of each such box:
 * an item that stands for the heading, whose children are those boxes.
 */
export function headingTasks(outline: Outline, hasId: (item: Item) => boolean): Map<Item, Item> {
  const hasIds = outline.items.some(hasId);
  const ownerOf = (item: Item) => {
    const sections = ancestry(item.section).filter((section) => !section.isTitle);
    const below = sections.find((section) => !namesCriteria(section.text));
    return sections.find((section) => headingId(section) !== null) ?? below;
  };
  const isCriterion = (box: Item) => namesCriteria(labelOf(box)) || namesCriteria(box.section.text);
  const tasks = new Map<Item, Item>();

  for (const [section, boxes] of groupBy(outline.items, ownerOf)) {
    if (section === undefined || boxes.some(hasId)) continue;
    // A finished heading whose boxes nobody ticked. A check mark in front of plain words is only decoration.
    const isFinished = /\S.*[✅✔✓☑]|[✅✔✓☑]\W*\d/u.test(section.text) && !boxes.some((box) => isTicked(box.mark));
    if (headingId(section) === null && (hasIds || !(isFinished || boxes.every(isCriterion)))) continue;
    const task = itemForHeading(section, boxes, outline);
    for (const box of boxes) tasks.set(box, task);
  }
  return tasks;
}

/** A box that is manual, optional or put off is no part of the heading's task, and is not ticked with it. */
export function isSetAside(box: Item): boolean {
  return !isTicked(box.mark) && (box.mark !== '' || box.hasStar || stateFromTitle(box.title) !== undefined);
}

function itemForHeading(section: Section, boxes: Item[], outline: Outline): Item {
  const required = boxes.filter((box) => !isSetAside(box));
  const isDone = /[✅✔✓☑]/u.test(section.text) || (required.length > 0 && required.every((box) => isTicked(box.mark)));
  const inner = outline.sections.filter((other) => ancestry(other.parent).includes(section));
  return {
    ...readWords(section.text.replace(/[✅✔✓☑⬜⏳]\uFE0F?/gu, '')),
    mark: isDone ? 'x' : required.length > 0 ? '' : '?',
    line: section.line,
    indent: -1,
    section: section.parent ?? section,
    parent: undefined,
    children: boxes.filter((box) => box.parent === undefined),
    body: [...section.prose, ...inner.flatMap(({ line, text, prose }) => [{ line, text: `${text}:` }, ...prose])],
    run: -1,
  };
}
