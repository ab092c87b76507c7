// All that differs between Google's two SDKs. Both are given a request in its wire shape.
import type { GenerateContentParameters, GoogleGenAI } from '@google/genai';
import type { GenerateContentRequest, GoogleGenerativeAI } from '@google/generative-ai';
import type { Sending } from '../core/adapter.ts';
import type { GeminiResponse } from './reply.ts';
import type { GeminiBody } from './request.ts';

export interface GeminiCall {
  body: GeminiBody;
  /** The body may hold fields that the SDK does not know, and would leave out. */
  isExtended: boolean;
  stream: boolean;
}

export interface GeminiTransport {
  baseUrl: string;
  apiKey: string | undefined;
  send(call: GeminiCall, sending: Sending): Promise<AsyncIterable<GeminiResponse> | GeminiResponse[]>;
}

/** The SDK demands contents of its own, which `extraBody` then replaces. */
const PLACEHOLDER_CONTENTS = '.';

/** `send` replaces the client's fetch, so it is given only for a client that has none of the user's. */
export function genAiTransport(client: GoogleGenAI, model: string, send?: typeof fetch): GeminiTransport {
  const apiClient = client['apiClient'];
  return {
    baseUrl: apiClient.getBaseUrl(),
    apiKey: apiClient.getApiKey(),
    async send({ body, isExtended, stream }, { signal: abortSignal, headers: featureHeaders }) {
      const { contents, generationConfig, ...rest } = body;
      // The SDK's errors leave out the headers, and with them Retry-After.
      let headers: Headers | undefined;
      const noteHeaders = (response: Response): Response => {
        headers = response.headers;
        return response;
      };
      const httpOptions = {
        headers: featureHeaders,
        extraBody: isExtended ? (JSON.parse(JSON.stringify(body)) as Record<string, unknown>) : undefined,
        retryOptions: { attempts: 1 },
        fetch: send && ((...request: Parameters<typeof fetch>) => send(...request).then(noteHeaders)),
      };
      const parameters: GenerateContentParameters = {
        model,
        contents: isExtended ? PLACEHOLDER_CONTENTS : contents,
        // A continuation is a further billed call, which no budget has allowed for.
        config: {
          ...(!isExtended && { ...generationConfig, ...rest }),
          httpOptions,
          abortSignal,
          automaticContinuation: false,
        },
      };
      try {
        return stream
          ? await client.models.generateContentStream(parameters)
          : [await client.models.generateContent(parameters)];
      } catch (error) {
        throw Object.assign(error as Error, { headers });
      }
    },
  };
}

export function generativeAiTransport(
  client: GoogleGenerativeAI,
  model: string,
  baseUrl: string,
  customHeaders: Record<string, string> | undefined,
): GeminiTransport {
  const generator = client.getGenerativeModel({ model }, { baseUrl, customHeaders });
  return {
    baseUrl,
    apiKey: client.apiKey,
    async send({ body, stream }, { signal }) {
      // This SDK's types stop before thinking and JSON Schema, but it passes their fields through both ways.
      const request = body as GenerateContentRequest;
      if (!stream) return [(await generator.generateContent(request, { signal })).response as GeminiResponse];
      const result = await generator.generateContentStream(request, { signal });
      // Its merged response loses signatures, so only the stream is read. A failure shows there too.
      result.response.catch(() => undefined);
      return result.stream as AsyncIterable<GeminiResponse>;
    },
  };
}
