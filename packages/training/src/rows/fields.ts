export type Json = Record<string, unknown>;

const MAX_CACHED_NAMES = 10_000;
const keys = new Map<string, string>();

/** What `max_tokens`, `maxTokens` and `Max Tokens` have in common. promptfoo's own columns keep their `__`. */
export function keyOf(name: string): string {
  let key = keys.get(name);
  if (key === undefined) {
    const plain = name.normalize('NFKC').trim().toLowerCase();
    key = (plain.startsWith('__') ? '__' : '') + (plain.replace(/[\s_\-:"*]/g, '') || plain);
    if (keys.size < MAX_CACHED_NAMES) keys.set(name, key);
  }
  return key;
}

export function isObject(value: unknown): value is Json {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Tables and databases hold objects and lists as JSON text, at times quoted twice. Any other text stays as it is. */
export function unpacked(value: unknown): unknown {
  if (typeof value !== 'string' || !/^\s*"?[[{]/.test(value)) return value;
  try {
    const inner = unpacked(JSON.parse(value));
    return typeof inner === 'string' ? value : inner;
  } catch {
    return value;
  }
}

export function listOf(value: unknown): unknown[] {
  const list = unpacked(value);
  return Array.isArray(list) ? list : [];
}

export function asText(value: unknown): string {
  return typeof value === 'string' ? value : value == null ? '' : JSON.stringify(value);
}

/** An object's fields, however their names are spelled. A field that is null or blank counts as missing. */
export class Fields {
  readonly source: Json;
  readonly #names = new Map<string, string>();
  readonly #read = new Set<string>();

  constructor(value: unknown) {
    const source = unpacked(value);
    this.source = isObject(source) ? source : {};
    for (const name in this.source) this.#names.set(keyOf(name), name);
  }

  /** Whether any of the names is there, even without a value. */
  has(...names: string[]): boolean {
    return names.some((name) => this.#names.has(keyOf(name)));
  }

  /** The value of the first name that has one. */
  get(...names: string[]): unknown {
    for (const name of names) {
      const own = Object.hasOwn(this.source, name) ? name : this.#names.get(keyOf(name));
      if (own === undefined) continue;
      this.#read.add(own);
      const value = this.source[own];
      if (value != null && value !== '') return value;
    }
    return undefined;
  }

  text(...names: string[]): string | undefined {
    const value = this.get(...names);
    return typeof value === 'string' || typeof value === 'number' ? String(value).trim() : undefined;
  }

  number(...names: string[]): number | undefined {
    const value = Number(this.text(...names));
    return Number.isFinite(value) ? value : undefined;
  }

  flag(name: string): boolean {
    const value = this.get(name);
    return value === true || (typeof value === 'string' && /^true$/i.test(value));
  }

  object(...names: string[]): Fields {
    return new Fields(this.get(...names));
  }

  list(...names: string[]): unknown[] {
    return listOf(this.get(...names));
  }

  /**
   * Milliseconds since 1970. A time without a zone is in UTC, and a number's size shows its unit.
   * NaN for a date whose year does not come first, since 02/03 could be in either month.
   */
  time(...names: string[]): number | undefined {
    const text = this.text(...names);
    if (text === undefined) return undefined;
    const count = Number(text);
    if (count > 1e8) return count / 1000 ** (Math.floor((Math.log10(count) - 8) / 3) - 1);
    const [, day, clock = '00:00', zone = 'Z'] =
      /^"?(\d{4}[-/]\d\d[-/]\d\d)(?:[T ]([\d:.]+) ?(Z|[+-]\d\d(?::?\d\d)?)?)?/.exec(text) ?? [];
    return day ? Date.parse(`${day.replaceAll('/', '-')}T${clock}${zone.length === 3 ? `${zone}:00` : zone}`) : NaN;
  }

  /** The fields whose keys pass a test. What has been asked for stays so. */
  filter(test: (key: string) => boolean): Fields {
    const kept = new Fields(Object.fromEntries(Object.entries(this.source).filter(([name]) => test(keyOf(name)))));
    for (const name of this.#read) kept.#read.add(name);
    return kept;
  }

  /** The names that have a value which nothing has asked for. */
  unread(): string[] {
    return Object.keys(this.source).filter((name) => !this.#read.has(name) && asText(this.source[name]) !== '');
  }
}
