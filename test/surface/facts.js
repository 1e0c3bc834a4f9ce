// A fact is one line: a subject, such as `dispatch --worker`, or a subject and a detail, as in
// `dispatch --worker: takes a value`.

const subjectOf = (fact) => fact.split(': ')[0];
const isRequirement = (fact) => fact.includes(': requires ');
const withSubjects = (facts) => new Set([...facts, ...facts.map(subjectOf)]);

/** What would break a program written against the release. Anything may be added, except a requirement on a released subject. */
export function breaksBetween(released, current) {
  const [before, now] = [withSubjects(released), withSubjects(current)];
  const gone = released.filter((fact) => !isRequirement(fact) && !now.has(fact));
  const required = [...now].filter((fact) => isRequirement(fact) && !before.has(fact) && before.has(subjectOf(fact)));

  return [...gone.map((fact) => `gone: ${fact}`), ...required.map((fact) => `new: ${fact}`)];
}

/** Each field of a JSON value, with its type unless it is null. */
export function factsOfValue(subject, value) {
  if (value === null || value === undefined) return [subject];
  if (Array.isArray(value))
    return [`${subject}: array`, ...value.flatMap((item) => factsOfValue(`${subject}[]`, item))];

  const fields = typeof value === 'object' ? Object.entries(value) : [];
  return [
    `${subject}: ${typeof value}`,
    ...fields.flatMap(([name, field]) => factsOfValue(`${subject}.${name}`, field)),
  ];
}

/** What a JSON Schema lets a user write, and what it requires of them. */
export const factsOfInput = (subject, schema) => factsOfSchema(subject, schema, 'requires');

/** What a JSON Schema lets a program read, and which fields it can count on. */
export const factsOfOutput = (subject, schema) =>
  factsOfSchema(subject, schema, 'always has').filter((fact) => !fact.endsWith(': null'));

function factsOfSchema(subject, schema, verb) {
  const { type = [], required = [], properties = {}, items, additionalProperties: others } = schema;
  const { anyOf = [], oneOf = [], allOf = [] } = schema;
  const values = schema.enum ?? ('const' in schema ? [schema.const] : []);
  const below = (suffix, inner) => (typeof inner === 'object' ? factsOfSchema(subject + suffix, inner, verb) : []);

  const own = [
    ...[type].flat().map((name) => (name === 'integer' ? 'number' : name)),
    ...values.map((value) => `may be ${JSON.stringify(value)}`),
    ...required.map((name) => `${verb} ${name}`),
  ];
  return [
    ...(own.length === 0 ? [subject] : own.map((detail) => `${subject}: ${detail}`)),
    ...Object.entries(properties).flatMap(([name, property]) => below(`.${name}`, property)),
    ...below('[]', items),
    ...below('.*', others),
    ...[...anyOf, ...oneOf].flatMap((variant) => below(tagOf(variant), variant)),
    ...allOf.flatMap((part) => below('', part)),
  ];
}

/** Tells the variants of a union apart, as in `(kind=slack)`, so that a new one may have requirements of its own. */
function tagOf({ properties = {} }) {
  const tag = Object.entries(properties).find(([, property]) => 'const' in property);
  return tag === undefined ? '' : `(${tag[0]}=${tag[1].const})`;
}
