export type Json = Record<string, unknown>;

/** The lists to which a request's `vendorFields` add. They replace any other. */
const JOINED_LISTS = new Set(['tools', 'include']);

export function isRecord(value: unknown): value is Json {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Adds `vendorFields`. Objects are merged, so that one nested field does not erase its neighbours. */
export function withVendorFields<Body extends object>(body: Body, fields: Json | undefined): Body {
  if (!fields) return body;
  const merged = Object.entries(fields).map(([name, value]) => {
    const own: unknown = body[name as keyof Body];
    if (JOINED_LISTS.has(name) && Array.isArray(own)) return [name, [...new Set(own.concat(value))]];
    return [name, isRecord(own) && isRecord(value) ? withVendorFields(own, value) : value];
  });
  return { ...body, ...(Object.fromEntries(merged) as object) };
}

/** The fields that are set, but for the named ones. Undefined when there are none. */
export function otherFields(value: object, known: readonly string[]): Json | undefined {
  const others = Object.entries(value).filter(([name, field]) => field != null && !known.includes(name));
  return others.length > 0 ? Object.fromEntries(others) : undefined;
}
