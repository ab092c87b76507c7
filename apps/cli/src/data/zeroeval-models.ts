import type { Price } from '@daa/spec';

export type ZeroEvalSet = 'gsm' | 'crux';

interface ZeroEvalModel {
  name: string;
  /** Upstream's file name, where it is not the model's. */
  file?: string;
  /** The list price of September 2025. Most of these models have since been retired. */
  price: Price;
  sha256: Record<ZeroEvalSet, string>;
}

// Reasoning models are left out, since upstream did not record their hidden tokens.
export const ZEROEVAL_MODELS: readonly ZeroEvalModel[] = [
  {
    name: 'gpt-3.5-turbo-0125',
    price: { input: 0.5, output: 1.5 },
    sha256: {
      gsm: '93a6dc49ac273c23c873662b21f2b7af7de66ba98e7ce323e8e4705904d11ec5',
      crux: '5e8e595c29e412073c1a40f26de1c12a44945c4c399ee557021ce828767ee674',
    },
  },
  {
    name: 'gemini-1.5-flash',
    price: { input: 0.075, output: 0.3 },
    sha256: {
      gsm: 'b7df6ed602856d77747828910014eb2f73f51edf928e287692226b3626aa348d',
      crux: '48ba3b61999869717bbe25ea5b8d54cb8df1291d981c236787919c315d2094ba',
    },
  },
  {
    name: 'claude-3-haiku-20240307',
    price: { input: 0.25, output: 1.25 },
    sha256: {
      gsm: '2233eb8f2938232664a69f059b81413c11aaa0651c296131bca22611654c2958',
      crux: 'e929a1953c12c057224da4ac28c3f87e608cf57d22cb29f75598bbb7ee28821f',
    },
  },
  {
    name: 'gpt-4o-mini-2024-07-18',
    price: { input: 0.15, output: 0.6 },
    sha256: {
      gsm: 'b8c38e23fd496db103e072e80dacf3e1a0b491b407a59d816403719c4f496fbb',
      crux: '41e3446c313185e7bdba7a7b993fb2d365019e9255e887cb916031edc1d0692b',
    },
  },
  {
    name: 'llama-3.1-8b-instruct',
    file: 'Meta-Llama-3.1-8B-Instruct',
    price: { input: 0.18, output: 0.18 },
    sha256: {
      gsm: 'a4a42a1babe0f3d5bcd5de02aa53aa1c94d399d550acd9bfc836f4d95aaa748b',
      crux: '97ea83662e316652e4b3cdab721cf198a29af684d29f86b83a87a16bd6788139',
    },
  },
  {
    name: 'llama-3.1-70b-instruct',
    file: 'Meta-Llama-3.1-70B-Instruct',
    price: { input: 0.88, output: 0.88 },
    sha256: {
      gsm: 'b8e002cd8490719995e401f3eaf9d8befc4ca959edb91fdf78f71e621b86096e',
      crux: '86555ee77388dea2667b9ffe07967605ff59005062c7e054196971116164e5c0',
    },
  },
  {
    name: 'claude-3-5-haiku-20241022',
    price: { input: 0.8, output: 4 },
    sha256: {
      gsm: '9a1d077d4b357af3d5a93177b073bc3ac0fb24c3606c654237f514f954e92e2b',
      crux: 'a872a6201898cff32f7282ee581c88fe3a5e25e749579348b895e4be3a13bb34',
    },
  },
  {
    name: 'gemini-1.5-pro',
    price: { input: 3.5, output: 10.5 },
    sha256: {
      gsm: '4b186a42e5703f06d17c2ffe6dcd0a5f70d49962377208ffb7b5e8db3c915ba4',
      crux: '87cd836015d46f5f5298f20042bea7599a6d585954c4c277f495a5b6380c5141',
    },
  },
  {
    name: 'gpt-4o-2024-08-06',
    price: { input: 2.5, output: 10 },
    sha256: {
      gsm: 'c6a10991a08439f0b096ead60f9850f4f373b9ae6acc859bd5014c02f6fcee57',
      crux: 'd7cfee3540a76747818445778b281d79472a6cde681af328a6df0832fa3e322f',
    },
  },
  {
    name: 'claude-3-5-sonnet-20241022',
    price: { input: 3, output: 15 },
    sha256: {
      gsm: 'b0094648de911b53cfebb2d159a2ec8861201d8b0281575bf1e18dca57004450',
      crux: '85bad60fcf43ef681dec753ce7a446256edbe7daba639bb97b313f8833a23744',
    },
  },
  {
    name: 'claude-3-opus-20240229',
    price: { input: 15, output: 75 },
    sha256: {
      gsm: 'c766b07d22e6b34367465c91d2431d836e8359d93d4151db33920612b4a67782',
      crux: '9df4dfb209191216d0d9b2eb01f73b18741a5a27a5ce5f7af477f7c77519a103',
    },
  },
];
