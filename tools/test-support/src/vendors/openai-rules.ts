import { demand } from './protocol.ts';

interface Sampling {
  temperature?: number;
  top_p?: number;
  logprobs?: boolean;
}

export function isReasoningModel(model: string): boolean {
  return /^(o\d|gpt-[5-9])/.test(model);
}

export function checkSampling(model: string, effort: string | undefined, sampling: Sampling): void {
  if (!isReasoningModel(model) || effort === 'none') return;
  for (const [name, value] of Object.entries(sampling)) {
    demand(
      value === undefined || value === false,
      `Unsupported parameter: '${name}' is not supported with this model.`,
    );
  }
}

export function checkToolName(name: string): void {
  demand(/^[\w-]{1,64}$/.test(name), `Invalid function name '${name}': it does not match '^[a-zA-Z0-9_-]{1,64}$'.`);
}

export function openaiError(status: number, message: string): object {
  return {
    error: { message, type: status >= 500 ? 'server_error' : 'invalid_request_error', param: null, code: null },
  };
}
