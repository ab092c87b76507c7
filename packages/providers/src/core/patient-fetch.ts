import { getGlobalDispatcher, type Dispatcher } from 'undici';

/** Node gives up on a reply after five minutes, which a reasoning model can outlast. `timeoutMs` rules in its place. */
export const NO_TIMEOUTS = { headersTimeout: 0, bodyTimeout: 0 };

// Going through the global dispatcher keeps the process's proxy settings.
const dispatcher: Pick<Dispatcher, 'dispatch'> = {
  dispatch: (options, handler) => getGlobalDispatcher().dispatch({ ...options, ...NO_TIMEOUTS }, handler),
};

export function patientFetch(url: string | URL | Request, init?: RequestInit): Promise<Response> {
  return fetch(url, { ...init, dispatcher } as RequestInit);
}
