// Reads the bodies of requests to the vendors' APIs. Each reader throws an `InputError` that names a malformed field.
export { withoutCredentials } from './carrier.ts';
export { chatRequestOf } from './chat.ts';
export { geminiRequestOf } from './gemini.ts';
export { messagesRequestOf } from './messages.ts';
export { portable } from './portable.ts';
export { readResponsesRequest, responsesRequestOf } from './responses.ts';
export { unwrapInput, type Toolbox } from './responses-tools.ts';
