// Spellings of one unit share a line. Case is kept, since "mW" is not "MW". Units are never converted.
const SPELLINGS = [
  '$ USD US$ dollar',
  '€ EUR euro',
  '£ GBP',
  '₹ INR rupee',
  '¢ cent',
  '% percent',
  'mm millimeter millimetre',
  'cm centimeter centimetre',
  'm meter metre',
  'km kilometer kilometre',
  'inch inches',
  'ft foot feet',
  'yd yard',
  'mi mile',
  'mg milligram',
  'g gram',
  'kg kilogram kilo',
  'oz ounce',
  'lb lbs',
  'mL ml milliliter millilitre',
  'L l liter litre',
  'gal gallon',
  'ms millisecond',
  's sec second',
  'min minute',
  'h hr hour',
  '° degree',
  '°C',
  '°F',
];

const UNIT_BY_SPELLING = new Map(
  SPELLINGS.map((line) => line.split(' ')).flatMap((names) => names.map((name) => [name, names[0]!] as const)),
);
const PHRASES: [RegExp, string][] = [
  [/(?:degrees? |°) ?(?:Celsius|celsius|C\b)/, '°C'],
  [/(?:degrees? |°) ?(?:Fahrenheit|fahrenheit|F\b)/, '°F'],
  [/\bper cent\b/, '%'],
  [/\bmph\b/, 'mi per h'],
  [/\bkph\b/, 'km per h'],
  [/\//g, ' per '],
];

/** The words of a unit, with each known one in one spelling. Any other stays as it was written. */
export function unitWords(text: string): string[] {
  const spelled = PHRASES.reduce((result, [phrase, symbol]) => result.replace(phrase, symbol), text);
  return (spelled.match(/\S+/g) ?? []).map((word) => knownUnit(word) ?? word);
}

export function knownUnit(word: string): string | undefined {
  return UNIT_BY_SPELLING.get(word) ?? UNIT_BY_SPELLING.get(word.replace(/(?<=\p{Ll}{3}|hr)s$/u, ''));
}
