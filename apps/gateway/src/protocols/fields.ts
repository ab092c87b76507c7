import { validate } from '@daa/io';
import { errorMessage } from '@daa/spec';
import { z } from 'zod';
import { Fault } from '../http/fault.ts';

const UNSUPPORTED = 'is not supported by this gateway';

/** An object whose other fields are refused by name. Clients write null for a field they leave unset, so null passes. */
export function fields<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape> {
  return z.object(shape).catchall(z.null({ error: UNSUPPORTED }));
}

/** A field that is honoured at these values only. */
export function only<const Value extends string | number | boolean>(
  ...values: Value[]
): z.ZodOptional<z.ZodNullable<z.ZodLiteral<Value>>> {
  const allowed = values.map((value) => JSON.stringify(value)).join(' or ');
  return z.literal(values, { error: `${UNSUPPORTED} except as ${allowed}` }).nullish();
}

/** Makes a discriminated union name the kind that it refuses. */
export function naming(key: string): { error: (issue: { code?: string; input?: unknown }) => string | undefined } {
  return {
    error({ code, input }) {
      const kind = code === 'invalid_union' ? (input as Record<string, unknown>)[key] : undefined;
      return typeof kind === 'string' ? `${JSON.stringify(kind.slice(0, 100))} ${UNSUPPORTED}` : undefined;
    },
  };
}

/** Passed on unread, or an annotation of an earlier reply that a client hands back with it. */
export const opaque = z.unknown().optional();
export const jsonObject = z.record(z.string(), z.unknown());
export const flag = z.boolean().nullish();
export const optionalText = z.string().nullish();
export const tokenLimit = z.int().positive();
export const sampling = {
  temperature: z.number().min(0).max(2).nullish(),
  top_p: z.number().min(0).max(1).nullish(),
};
export const cacheControl = fields({
  type: z.literal('ephemeral'),
  ttl: z.enum(['5m', '1h']).optional(),
  scope: opaque,
}).nullish();

export function readFields<Schema extends z.ZodType>(schema: Schema, body: unknown): z.output<Schema> {
  try {
    return validate(schema, body, 'request');
  } catch (error) {
    const message = errorMessage(error);
    const code = message.includes(UNSUPPORTED) ? 'unsupported_parameter' : 'invalid_request';
    throw new Fault(400, code, message, /^request: (\S+): /.exec(message)?.[1]);
  }
}

type Present<Fields> = { [Key in keyof Fields]: Exclude<Fields[Key], null> };

/** Leaves out the fields that are null or undefined. */
export function present<const Fields extends object>(
  source: Fields,
): { -readonly [Key in keyof Fields]: Present<Fields>[Key] } {
  const kept: Record<string, unknown> = {};
  for (const key in source) if (source[key] != null) kept[key] = source[key];
  return kept as Present<Fields>;
}

/** The fields of `shape` that the body sets, or undefined if it sets none. */
export function pick(body: Record<string, unknown>, shape: object): Record<string, unknown> | undefined {
  let picked: Record<string, unknown> | undefined;
  for (const key in shape) if (body[key] != null) (picked ??= {})[key] = body[key];
  return picked;
}

export function unlessEmpty<Item>(items: Item[] | null | undefined): Item[] | undefined {
  return items?.length ? items : undefined;
}
