import { importOptional, type Model } from '@daa/spec';
import type { GoogleGenAI } from '@google/genai';
import type { GoogleGenerativeAI } from '@google/generative-ai';
import type { Adapter, Connection } from '../core/adapter.ts';
import { requireKey } from '../core/keys.ts';
import { remoteModel } from '../core/remote-model.ts';
import { endpointOf, type VendorSettings } from '../core/settings.ts';
import type { Transport } from '../core/transport.ts';
import { lackedFeatures, outputLimitOf } from './models.ts';
import { readResponse } from './reply.ts';
import { encodeRequest, salvage } from './request.ts';
import { genAiTransport, generativeAiTransport, type GeminiCall, type GeminiTransport } from './transports.ts';

/** `client` is of either SDK. The older one has no base URL or headers of its own, so it takes them from here. */
export type GoogleSettings = VendorSettings<GoogleGenAI | GoogleGenerativeAI>;

const GEMINI_URL = 'https://generativelanguage.googleapis.com';

/** A Gemini model. The key is `GEMINI_API_KEY` or `GOOGLE_API_KEY` unless one is given. */
export function google(modelId: string, settings: GoogleSettings = {}): Model {
  const connect = async (): Promise<Connection> => {
    const transport = await transportFor(modelId, settings);
    const { baseUrl, apiKey } = transport;
    const { directTransport } = await import('../core/http.ts');
    const direct = apiKey ? directTransport(baseUrl, { 'x-goog-api-key': apiKey, ...settings.headers }) : undefined;
    return { adapters: { google: geminiAdapter(modelId, transport, direct) }, transport: direct, secrets: [apiKey] };
  };
  const capabilities = { maxOutputTokens: outputLimitOf(modelId) };
  return remoteModel(
    {
      provider: 'google',
      listedUnder: 'google',
      modelId,
      capabilities,
      embeds: 'google',
      apiFor: () => 'google',
      connect,
    },
    settings,
  );
}

async function transportFor(modelId: string, settings: GoogleSettings): Promise<GeminiTransport> {
  const { client, headers } = settings;
  // Both SDKs add the version themselves.
  const baseUrl = settings.baseUrl?.replace(/\/(v1(beta)?\/?)?$/, '') ?? GEMINI_URL;
  if (client && 'getGenerativeModel' in client) return generativeAiTransport(client, modelId, baseUrl, headers);
  if (client) return genAiTransport(client, modelId);

  const apiKey = requireKey(settings.apiKey, 'GEMINI_API_KEY', 'GOOGLE_API_KEY');
  const sdk = await importOptional(() => import('@google/genai'), 'npm install @google/genai');
  const { patientFetch } = await import('../core/http.ts');
  const httpOptions = { baseUrl, headers, apiVersion: 'v1beta' };
  return genAiTransport(new sdk.GoogleGenAI({ apiKey, vertexai: false, httpOptions }), modelId, patientFetch);
}

function geminiAdapter(
  modelId: string,
  transport: GeminiTransport,
  direct: Transport | undefined,
): Adapter<GeminiCall> {
  return {
    api: 'google',
    endpoint: endpointOf(transport.baseUrl),
    // Results are paired with calls by their order, so any id will do.
    callIds: /./,
    lacks: (request) => lackedFeatures(modelId, request),
    encode: (request, plan) => ({
      body: encodeRequest(modelId, request, plan),
      isExtended: request.source?.api === 'google' || request.vendorFields?.google !== undefined,
      stream: plan.stream,
    }),
    salvage,
    async send(call, draft, sending) {
      await readResponse(await transport.send(call, sending), draft);
    },
    async countTokens({ body }, sending) {
      const model = `models/${modelId}`;
      const prompt = { generateContentRequest: { model, ...body } };
      return (await direct?.post<{ totalTokens?: number }>(`/v1beta/${model}:countTokens`, prompt, sending))
        ?.totalTokens;
    },
  };
}
