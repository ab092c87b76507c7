import { hasMethod, validate } from '@daa/io';
import { InputError, type Model } from '@daa/spec';
import { besideConfig } from './read.ts';
import { modelSchema } from './schema.ts';

/** Builds a model from its entry in a configuration. Only that provider's code is loaded. */
export async function modelFrom(
  name: string,
  entry: unknown,
  configPath: string,
  field: string,
  needsKey = true,
): Promise<Model> {
  const place = `${configPath}: ${field}`;
  if (hasMethod(entry, 'generate')) return renamed(entry as Model, name);

  const { provider, model, apiKeyEnv, ...options } = validate(modelSchema, entry, place);
  const apiKey = apiKeyEnv && process.env[apiKeyEnv];
  if (needsKey && apiKeyEnv && !apiKey)
    throw new InputError(`${place}: apiKeyEnv: the variable ${apiKeyEnv} is not set`);
  const settings = { ...options, name, apiKey };
  switch (provider) {
    case 'openai':
      return (await import('@daa/providers/openai')).openai(model, settings);
    case 'openai-compatible':
      return (await import('@daa/providers/openai')).openaiCompatible(model, {
        ...settings,
        baseUrl: settings.baseUrl!,
      });
    case 'anthropic':
      return (await import('@daa/providers/anthropic')).anthropic(model, settings);
    case 'google':
      return (await import('@daa/providers/google')).google(model, settings);
    case 'local':
      return (await import('@daa/providers/local')).local(
        model.startsWith('.') ? besideConfig(configPath, model) : model,
        settings,
      );
  }
}

function renamed(model: Model, name: string): Model {
  return {
    name,
    provider: model.provider,
    modelId: model.modelId,
    // Prices follow the date, and a model can learn its limits, so both are read afresh.
    get price() {
      return model.price;
    },
    get capabilities() {
      return model.capabilities;
    },
    declines: model.declines?.bind(model),
    generate: model.generate.bind(model),
  };
}
