import { portable } from '@daa/providers/requests';
import type { Answer, Model, ModelRequest } from '@daa/spec';
import type { Service } from './service.ts';
import { rememberNativeTurn, restoreNativeTurns } from './state/native-turns.ts';
import { checkReferences, rememberReferences } from './state/references.ts';
import type { Memory } from './state/stores.ts';

/** Makes a client's request ready for `lead`, the model that answers when in doubt. */
export async function prepare(
  given: ModelRequest,
  lead: Model,
  memory: Memory,
  { access }: Service,
): Promise<ModelRequest> {
  if (access.isShared) await checkReferences(given, memory);
  const request = await restoreNativeTurns(given, memory, lead.modelId);
  const isBeyondLead = request.source?.requires && (!lead.declines || lead.declines(request, 0));
  return isBeyondLead ? portable(request) : request;
}

/** Keeps what the client's next request may need of this answer. */
export async function remember(
  request: ModelRequest,
  answer: Answer,
  memory: Memory,
  { access }: Service,
): Promise<void> {
  await rememberNativeTurn(request, answer, memory);
  if (access.isShared) await rememberReferences(answer, memory);
}
