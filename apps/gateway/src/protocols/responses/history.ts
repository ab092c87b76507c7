// The gateway keeps stored responses itself and sends whole histories upstream, so any model can take the next turn.
import { Fault } from '../../http/fault.ts';
import type { Memory } from '../../state/stores.ts';
import type { Item } from './items.ts';
import type { ResponsesRequest } from './request.ts';

export type OutputItem = Record<string, unknown>;

/** The conversation so far, with `previous_response_id` and item references looked up. */
export async function recallItems(
  { input, previous_response_id: previous }: ResponsesRequest,
  memory: Memory,
): Promise<Item[]> {
  const given = typeof input === 'string' ? [{ role: 'user' as const, content: input }] : input;
  const references = given.filter((item) => item.type === 'item_reference').map(({ id }) => `item:${id}`);
  const found = (await memory.get(references)).values();
  const items = given.map((item, index) =>
    item.type === 'item_reference' ? recalled<Item>(found.next().value, `input[${index}].id`, 'item_not_found') : item,
  );
  if (!previous) {
    if (items.length === 0) throw new Fault(400, 'invalid_request', 'request: input: is empty', 'input');
    return items;
  }
  const [earlier] = await memory.get([`response:${previous}`]);
  return [...recalled<Item[]>(earlier, 'previous_response_id', 'previous_response_not_found'), ...items];
}

export async function storeResponse(
  id: string,
  input: readonly Item[],
  output: readonly OutputItem[],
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
