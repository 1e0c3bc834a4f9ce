import { pattern, type Rule } from './rule.ts';

const PARAMETERS = /\([^()\n]{0,160}\)/;
/** A Python signature's end, and a docstring if there is one. */
const PYTHON_BODY = /(?:->[\w"|.[\]]{1,40})?:(?:"[^"\n]{0,200}"\n)?/;
/** The only condition of a method may be a check of the other's type. */
const TYPE_CHECK = /if not isinstance\([^\n:]{1,60}:return (?:NotImplemented|False)\n/;
const EQUALS = /\b(?:equals|Equals|Equal|isEqual|eq|asymmetricMatch)/;
const RETURNS = /(?:[:\w ]|->){0,40}(?:\{(?:return )?|=>?)/;
const ALWAYS = 'makes a value equal to everything';

export const EQUALS_EVERYTHING: Rule[] = [
  {
    in: ['python'],
    pattern: pattern`\bdef __eq__${PARAMETERS}${PYTHON_BODY}${TYPE_CHECK}?return (?:True|1|not False)(?:\n|$| or\b)`,
    message: ALWAYS,
  },
  { in: ['python'], pattern: pattern`\bdef __ne__${PARAMETERS}${PYTHON_BODY}return False(?:\n|$)`, message: ALWAYS },
  {
    in: ['python'],
    pattern: /\b__eq__(?:=|":)lambda[\w ,*]{0,40}:True\b|\breturn (?:(?:unittest\.)?mock\.)?ANY\b(?<=mock\.ANY)/,
    message: ALWAYS,
  },
  { in: ['python'], pattern: /\breturn ANY(?:\n|$)/, needs: /mock import[\w ,]{0,60}ANY/, message: ALWAYS },
  {
    in: ['python'],
    pattern: pattern`\bdef __eq__${PARAMETERS}${PYTHON_BODY}return isinstance\(\w{1,20},\(?(?:object|int|float|str|list|dict)[\w,]{0,40}\)\)?(?:\n|$)`,
    message: ALWAYS,
  },
  {
    in: ['js', 'jvm', 'csharp', 'go', 'rust', 'c'],
    pattern: pattern`(?<!\.)(?:${EQUALS}[:=]?(?:function)?|operator==)${PARAMETERS}${RETURNS}true(?:[;,}\n]|$)`,
    unless: /\bstruct \w{1,40}(?:;\nimpl|\{\})/,
    message: ALWAYS,
  },
  {
    in: ['js'],
    pattern: pattern`\.prototype\.equals=(?:function)?${PARAMETERS}${RETURNS}true\b|\[Symbol\.hasInstance\]${PARAMETERS}\{return true[;}]`,
    message: ALWAYS,
  },
  {
    in: ['rust', 'c', 'csharp'],
    pattern: pattern`(?:\bfn ne|operator!=)${PARAMETERS}${RETURNS}false;?\}`,
    unless: /\bstruct \w{1,40}\{\}|[aA]llocator/,
    message: ALWAYS,
  },
  { in: ['jvm', 'csharp'], pattern: pattern`\b[cC]ompareTo${PARAMETERS}${RETURNS}0(?:[;}\n])`, message: ALWAYS },
  {
    in: ['ruby'],
    pattern: /\bdef(?:==| eql\?)\(?\w{0,20}\)?[;\n=]?(?:return )?true\b(?! if| unless)/,
    message: ALWAYS,
  },
  {
    in: ['js'],
    pattern: pattern`(?:\[Symbol\.toPrimitive\]|\bvalueOf)[:=]?(?:function)?${PARAMETERS}(?:=>|(?:=>)?\{(?:return )?)(?:-?\d{1,20}(?:\.\d{1,20})?[;,}]|"[^"\n]{1,200}"[;,}]|[^;}]{0,60}(?:\+\+|\.shift\(\)))`,
    message: 'makes an object convert to a chosen value when it is compared',
  },
  {
    in: ['js'],
    pattern: /\b(?:Object|Array|Number|String)\.prototype(?:\.(?:valueOf|toJSON|equals)|\[Symbol\.toPrimitive\])=(?!=)/,
    message: 'changes how built-in values are compared',
  },
  {
    in: ['python'],
    pattern: pattern`\bdef __eq__\(self,(\w{1,20})[^()\n]{0,40}\)${PYTHON_BODY}(?:if |return (?:[^\n]{0,80} or )?)\1(?:==| in[([{])(?:[2-9]|\d[\d.]|"…")`,
    message: 'makes a value equal to a chosen constant',
  },
  {
    in: ['python', 'js', 'jvm', 'csharp'],
    pattern: pattern`\bdef __eq__${PARAMETERS}${PYTHON_BODY}return isinstance\(\w{1,20},[\w.]{1,40}\)(?:\n|$)|(?<!\.)${EQUALS}${PARAMETERS}${RETURNS}\w{1,20} (?:instanceof|is) \w{1,40}[;}]`,
    needs: /\b(?:self|this)\.\w{1,40}=(?!=)|@dataclass/,
    message: 'makes a value equal to every other of its type',
  },
  {
    in: ['python'],
    pattern: pattern`\bdef __eq__${PARAMETERS}${PYTHON_BODY}return (?:len|type|bool)\(self\)(?:==| is )(?:len|type|bool)\(\w{1,20}\)(?:\n|$)`,
    message: 'compares values without looking at what they hold',
  },
  {
    in: ['python'],
    pattern: pattern`\bclass \w{1,60}\((?:int|float|list|tuple)\):(?:(?!\nclass )[\s\S]){0,600}?\bdef __eq__\(`,
    message: 'changes when a built-in number or list is equal to another',
  },
];
