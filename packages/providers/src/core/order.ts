// Chat templates, and some vendors, refuse messages in an order that others take.
import { isSystem, type Message } from '@daa/spec';
import { filledPartsOf, partsOf } from './history.ts';

export type OrderFeature =
  'laterSystem' | 'systemRole' | 'userAfterTool' | 'repeatedRoles' | 'prefill' | 'emptyMessages';

export const CONTINUE = 'Continue.';
const AFTER_RESULTS = 'I have the results.';
const EMPTY = '(empty)';

function filled(message: Message): Message[] {
  if (filledPartsOf(message).length > 0 || (message.role === 'assistant' && message.tool_calls)) return [message];
  return isSystem(message) ? [] : [{ ...message, content: EMPTY }];
}

/** What is added depends only on the messages before it, so that a growing conversation keeps its cached prefix. */
export function reorder(messages: readonly Message[], without: ReadonlySet<string>): readonly Message[] {
  const lacks = (feature: OrderFeature): boolean => without.has(feature);
  const alternates = lacks('repeatedRoles');
  const ordered: Message[] = [];
  let hasBegun = false;
  for (const given of lacks('emptyMessages') ? messages.flatMap(filled) : messages) {
    hasBegun ||= !isSystem(given);
    const becomesUser = isSystem(given) && (lacks('systemRole') || (hasBegun && (lacks('laterSystem') || alternates)));
    const message: Message = becomesUser ? { role: 'user', content: partsOf(given) } : given;
    const last = ordered.at(-1);
    if (message.role === 'user' && last?.role === 'tool' && (lacks('userAfterTool') || alternates))
      ordered.push({ role: 'assistant', content: AFTER_RESULTS });
    if (alternates && message.role === 'assistant' && (!last || isSystem(last)))
      ordered.push({ role: 'user', content: CONTINUE });
    if (alternates && last?.role === message.role && (last.role === 'user' || last.role === 'assistant'))
      ordered[ordered.length - 1] = {
        ...last,
        ...message,
        content: [...partsOf(last), ...partsOf(message)],
      } as Message;
    else ordered.push(message);
  }
  if (lacks('prefill') && ordered.at(-1)?.role === 'assistant') ordered.push({ role: 'user', content: CONTINUE });
  return ordered;
}
