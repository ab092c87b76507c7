import { createDiversity, diversityWith } from '@daa/diversity';
import { builtInEmbedder, createEncoder, loadEncoder } from '@daa/encoder';
import { validate } from '@daa/io';
import { InputError, type Diversity, type Encoder } from '@daa/spec';
import { besideConfig, readConfigFile } from './read.ts';
import { partsSchema, type Config } from './schema.ts';

export interface Parts {
  encoder?: Encoder;
  diversity?: Diversity;
}

const BUILT_IN_ENCODERS = ['lexical', 'minilm'];

/** The encoder and the answer comparison of a configuration. `--encoder` wins over the file. */
export async function loadParts({ config, encoder }: { config?: string; encoder?: string }): Promise<Parts> {
  const settings = config === undefined ? {} : validate(partsSchema, await readConfigFile(config), config);
  return partsFrom(
    encoder === undefined ? settings : { ...settings, encoder: await namedEncoder(encoder, '.') },
    config ?? '.',
  );
}

export async function partsFrom(
  { encoder, diversity, extract, tools, answerFormat }: Pick<Config, keyof typeof partsSchema.shape>,
  configPath: string,
): Promise<Parts> {
  if (diversity && extract) throw new InputError(`${configPath}: has both "diversity" and "extract"; keep one`);
  return {
    encoder: typeof encoder === 'string' ? await namedEncoder(encoder, configPath) : encoder,
    diversity: diversityWith({ diversity: extract ? createDiversity({ extract }) : diversity, tools, answerFormat }),
  };
}

/** The built-in encoder of the kind that a policy pins. Undefined for a user's own, which the configuration supplies. */
export async function encoderFor(id: string | undefined): Promise<Encoder | undefined> {
  const name = BUILT_IN_ENCODERS.find((builtIn) => id?.startsWith(builtIn));
  return name === undefined ? undefined : createEncoder({ embedder: await builtInEmbedder(name) });
}

async function namedEncoder(name: string, configPath: string): Promise<Encoder | undefined> {
  if (BUILT_IN_ENCODERS.includes(name.toLowerCase())) return encoderFor(name.toLowerCase());
  if (/\.json$/i.test(name)) return loadEncoder(besideConfig(configPath, name));
  throw new InputError(
    `encoder: expected "lexical", "minilm" or a .json file of weights, and got ${JSON.stringify(name)}`,
  );
}
