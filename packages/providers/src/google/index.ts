import { importOptional, type Model } from '@daa/spec';
import type { GoogleGenAI } from '@google/genai';
import type { GoogleGenerativeAI } from '@google/generative-ai';
import type { Adapter, Connection } from '../core/adapter.ts';
import { requireKey } from '../core/keys.ts';
import { remoteModel } from '../core/remote-model.ts';
import { endpointOf, type VendorSettings } from '../core/settings.ts';
import { lackedFeatures, outputLimitOf } from './models.ts';
import { readResponse } from './reply.ts';
import { encodeRequest } from './request.ts';
import { genAiTransport, generativeAiTransport, type GeminiCall, type Transport } from './transports.ts';

/** `client` is of either SDK. The older one has no base URL or headers of its own, so it takes them from here. */
export type GoogleSettings = VendorSettings<GoogleGenAI | GoogleGenerativeAI>;

const GEMINI_URL = 'https://generativelanguage.googleapis.com';

/** A Gemini model. The key is `GEMINI_API_KEY` or `GOOGLE_API_KEY` unless one is given. */
export function google(modelId: string, settings: GoogleSettings = {}): Model {
  const connect = async (): Promise<Connection> => {
    const transport = await transportFor(modelId, settings);
    const adapter = geminiAdapter(modelId, transport);
    return { adapterFor: () => adapter, secrets: [transport.apiKey] };
  };
  const capabilities = { maxOutputTokens: outputLimitOf(modelId) };
  return remoteModel({ provider: 'google', modelId, capabilities, connect }, settings);
}

async function transportFor(modelId: string, settings: GoogleSettings): Promise<Transport> {
  const { client, headers } = settings;
  // Both SDKs add the version themselves.
  const baseUrl = settings.baseUrl?.replace(/\/(v1(beta)?\/?)?$/, '') ?? GEMINI_URL;
  if (client && 'getGenerativeModel' in client) return generativeAiTransport(client, modelId, baseUrl, headers);
  if (client) return genAiTransport(client, modelId);

  const apiKey = requireKey(settings.apiKey, 'GEMINI_API_KEY', 'GOOGLE_API_KEY');
  const sdk = await importOptional(() => import('@google/genai'), 'npm install @google/genai');
  const { patientFetch } = await import('../core/patient-fetch.ts');
  const httpOptions = { baseUrl, headers, apiVersion: 'v1beta' };
  return genAiTransport(new sdk.GoogleGenAI({ apiKey, vertexai: false, httpOptions }), modelId, patientFetch);
}

function geminiAdapter(modelId: string, transport: Transport): Adapter<GeminiCall> {
  return {
    api: 'google',
    endpoint: endpointOf(transport.baseUrl),
    // Results are paired with calls by their order, so any id will do.
    callIds: /./,
    lacks: (request) => lackedFeatures(modelId, request),
    encode: (request, plan) => ({
      body: encodeRequest(modelId, request, plan),
      vendorFields: request.vendorFields?.google,
      stream: plan.stream,
    }),
    async send(call, draft, signal) {
      await readResponse(await transport.send(call, signal), draft);
    },
  };
}
