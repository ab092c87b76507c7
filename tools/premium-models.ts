/** The premium model of each public recording that docs/results.md lists. */
export const PREMIUM_MODELS = {
  gsm8k: 'claude-3-5-sonnet-20241022',
  bfcl: 'claude-3-5-sonnet-20240620',
  cruxeval: 'gpt-4o-2024-08-06',
  'reasoning-gym': 'claude-sonnet-4',
  exams: 'claude-3-opus-20240229',
  facts: 'gpt-4',
  code: 'claude-3.5-sonnet',
  bird: 'gpt-4o',
  'arena-hard': 'gpt-4o-2024-08-06',
};
