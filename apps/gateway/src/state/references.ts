// Every client reaches a vendor with the gateway's one key, and so could name what another has stored there.
import { nativePartsOf, type Answer, type ModelRequest } from '@daa/spec';
import { Fault } from '../http/fault.ts';
import type { Memory } from './stores.ts';

/** Fields that name something stored, by its id or as an object with one. */
const STORED =
  /^(file_?ids?|container(_?id)?|vector_?store_?ids?|conversation|prompt|thread|resumption|audio|cached_?content|file_?search_?store_?names|skill_?id|rag_?corp(us|ora)|datastore|previous_\w+_id|fallback_credit_token)$/i;
const NAMES_ID = /(?<!call|use|session)(_id|Id)s?$/;
/** The ids of stored things, in a field that is not known to hold one. */
const STORED_ID = /^(file[-_]|vs_|cntr_|container_|conv_|pmpt_|resp_|skill_|thread_)/;
const ADDRESS = /^((file|image)_?)?ur[il]$/i;
/** These hold the user's own data, whatever their fields are called. */
const USERS_OWN = new Set([
  'input',
  'args',
  'arguments',
  'response',
  'parameters',
  'input_schema',
  'metadata',
  'client_metadata',
  'labels',
  'prompt_cache_options',
  'chat_template_kwargs',
]);

type Found = Map<string, string>;

/** The vendor reads these with the gateway's rights, whereas it fetches a web address as anyone would. */
function isStoredAddress(address: string): boolean {
  if (address.startsWith('data:')) return false;
  const { protocol = '', hostname = '' } = URL.parse(address) ?? {};
  return !protocol.startsWith('http') || hostname.includes('generativelanguage.googleapis.com');
}

/** Finds ids, each with the field that holds it. */
function collect(value: unknown, found: Found, field = '', isStored = false): void {
  if (typeof value === 'string') {
    const isId = (isStored && value !== 'auto') || (NAMES_ID.test(field) && STORED_ID.test(value));
    if (isId || (ADDRESS.test(field) && isStoredAddress(value))) found.set(value, field);
  } else if (Array.isArray(value)) {
    for (const item of value) collect(item, found, field, isStored);
  } else if (typeof value === 'object' && value !== null && !isVendorsSkill(value)) {
    for (const [name, inner] of Object.entries(value)) {
      const isOwnId = isStored && /(^|_)(id|token)$/.test(name);
      if (!USERS_OWN.has(name)) collect(inner, found, isOwnId ? field : name, isOwnId || STORED.test(name));
    }
  }
}

function isVendorsSkill(value: object): boolean {
  return 'skill_id' in value && 'type' in value && value.type === 'anthropic';
}

function referencesIn({ messages, tools = [], vendorFields }: ModelRequest): Found {
  const found: Found = new Map();
  collect([vendorFields, nativePartsOf(messages), tools.map((tool) => tool.vendorFields)], found);
  for (const message of messages) {
    collect(message.vendorFields, found);
    if (message.role === 'assistant')
      collect([message.native, message.tool_calls?.map((call) => call.vendorFields)], found);
    if (Array.isArray(message.content))
      for (const part of message.content)
        collect([part.vendorFields, part.type === 'image_url' && part.image_url], found);
  }
  return found;
}

/** Refuses a request that names anything stored at a vendor, unless an answer to this client made it. */
export async function checkReferences(request: ModelRequest, memory: Memory): Promise<void> {
  const references = [...referencesIn(request)];
  if (references.length === 0) return;
  const known = await memory.get(references.map(([id]) => `stored:${id}`));
  const [, field] = references.find((_, index) => known[index] === undefined) ?? [];
  if (field === undefined) return;
  const cause = 'names something stored at the vendor that this key did not make. Send the content itself.';
  throw new Fault(403, 'stored_at_vendor', `request: ${field}: ${cause}`, field);
}

export async function rememberReferences({ deltas = [] }: Answer, memory: Memory): Promise<void> {
  const found: Found = new Map();
  for (const delta of deltas) if (delta.type === 'vendor' && delta.kind !== 'usage') collect(delta.fields, found);
  await Promise.all([...found.keys()].map((id) => memory.set(`stored:${id}`, '1')));
}
