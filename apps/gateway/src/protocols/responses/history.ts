// The gateway keeps stored responses itself and sends whole histories upstream, so any model can take the next turn.
import { z } from 'zod';
import { Fault } from '../../http/fault.ts';
import type { Memory } from '../../state/stores.ts';
import { envelope } from '../envelope.ts';
import type { Fields } from '../protocol.ts';

export const responsesEnvelope = envelope
  .extend({
    input: z
      .union([z.string(), z.array(z.custom<Fields>((item) => item instanceof Object, 'expected object'))])
      .nullish(),
    previous_response_id: z.string().nullish(),
    store: z.boolean().nullish(),
  })
  .loose();

export type ResponsesBody = z.output<typeof responsesEnvelope>;

function isReference({ type, id, role }: Fields): boolean {
  return type === 'item_reference' || (type == null && role === undefined && id !== undefined);
}

/** The conversation so far, with `previous_response_id` and item references looked up. */
export async function recallItems(body: ResponsesBody, memory: Memory): Promise<Fields[]> {
  const { input, previous_response_id: previous } = body;
  const given = typeof input === 'string' ? [{ role: 'user', content: input }] : (input ?? []);
  const found = (
    await memory.get(given.filter(isReference).map(({ id }) => `item:${JSON.stringify(id)?.slice(1, -1)}`))
  ).values();
  const items = given.map((item, index) =>
    isReference(item) ? recalled<Fields>(found.next().value, `input[${index}].id`, 'item_not_found') : item,
  );
  if (!previous) {
    if (items.length === 0 && !body.prompt && !body.conversation)
      throw new Fault(400, 'invalid_request', 'request: input: is empty', 'input');
    return items;
  }
  const [earlier] = await memory.get([`response:${previous}`]);
  return [...recalled<Fields[]>(earlier, 'previous_response_id', 'previous_response_not_found'), ...items];
}

export async function storeResponse(
  id: string,
  input: readonly Fields[],
  output: readonly Fields[],
  memory: Memory,
): Promise<void> {
  await Promise.all([
    memory.set(`response:${id}`, JSON.stringify([...input, ...output])),
    ...output.map((item) => memory.set(`item:${String(item.id)}`, JSON.stringify(item))),
  ]);
}

function recalled<Value>(text: string | undefined, param: string, code: string): Value {
  if (text !== undefined) return JSON.parse(text) as Value;
  const cause = 'was not stored by this gateway, or has expired. Send the whole conversation in "input".';
  throw new Fault(400, code, `request: ${param}: ${cause}`, param);
}
