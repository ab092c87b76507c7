import { join } from 'node:path';
import { readJson } from '@daa/io';
import type { DataSource, Message, RecordedQuestion } from '@daa/spec';
import { z } from 'zod';
import { pricedAnswer, promptTokensOf } from './estimated.ts';

// Reasoning models are left out, since upstream did not record their hidden tokens.
const MODELS = [
  { run: 'anthropic_claude-3.5-sonnet_20250315_163713', price: { input: 3, output: 15 } },
  { run: 'anthropic_claude-sonnet-4_20250524_191444', price: { input: 3, output: 15 } },
  { run: 'google_gemma-3-27b-it_20250315_181541', price: { input: 0.09, output: 0.17 } },
  { run: 'meta-llama_llama-3.3-70b-instruct_20250315_165756', price: { input: 0.23, output: 0.4 } },
  { run: 'meta-llama_llama-4-maverick_20250406_081553', price: { input: 0.15, output: 0.6 } },
  { run: 'meta-llama_llama-4-scout_20250409_195646', price: { input: 0.08, output: 0.3 } },
  { run: 'mistralai_mistral-small-3.1-24b-instruct_20250322_063733', price: { input: 0.1, output: 0.3 } },
];

/** By upstream's category. */
const PUZZLES = Object.entries({
  algebra: `complex_arithmetic intermediate_integration polynomial_equations simple_equations simple_integration`,
  algorithmic: `ab base_conversion binary_alternation binary_matrix caesar_cipher count_primes cryptarithm
    game_of_life game_of_life_halting graph_color group_anagrams jugs letter_counting letter_jumble
    manipulate_matrix number_filtering palindrome_generation palindrome_partitioning pool_matrix
    rotate_matrix rotten_oranges sentence_reordering spiral_matrix string_insertion string_manipulation
    string_splitting string_synthesis word_ladder word_sequence_reversal word_sorting`,
  arc: `arc_1d arc_agi rearc`,
  arithmetic: `basic_arithmetic bitwise_arithmetic calendar_arithmetic chain_sum count_bits decimal_arithmetic
    decimal_chain_sum dice fraction_simplification gcd lcm leg_counting number_format power_function
    prime_factorization products time_intervals`,
  code: `bf`,
  cognition: `color_cube_rotation modulo_grid needle_haystack number_sequence rectangle_count rubiks_cube`,
  games: `countdown emoji_mystery futoshiki knight_swap mahjong_puzzle maze mini_sudoku n_queens puzzle24
    rush_hour sudoku tower_of_hanoi tsumego`,
  geometry: `advanced_geometry simple_geometry`,
  graphs: `course_schedule family_relationships largest_island quantum_lock shortest_path`,
  induction: `list_functions`,
  logic: `aiw circuit_logic knights_knaves propositional_logic self_reference syllogism zebra_puzzles`,
}).flatMap(([category, names]) => names.split(/\s+/).map((name) => `${category}/${name}`));

const completion = z.object({ full_model_response: z.string().nullish(), score: z.number() });
const resultsSchema = z.object({
  name: z.string(),
  system_prompt: z.string(),
  results: z.array(z.object({ question: z.string(), expected_answer: z.string(), completions: z.array(completion) })),
});

const resultsPath = (run: string, puzzle: string): string =>
  `reasoninggym-paper-experiments/zero-shot/easy/${run}/${puzzle}.json`;

export const source: DataSource = {
  name: 'reasoning-gym',
  repository: 'open-thought/reasoning-gym-eval',
  commit: '5f09fecc342a25d693895b7304a9dec43b47f436',
  licence: 'Apache-2.0',
  files: [],
  batch: {
    paths: PUZZLES.flatMap((puzzle) => MODELS.map(({ run }) => resultsPath(run, puzzle))),
    sha256: '4cedd456e46094c9405420d6c07cef3e9c4065c951e4471e7d67b5288438be7b',
  },
};

/** Keeps the questions that every model answered. Only full marks count as right. */
export async function convert(folder: string): Promise<RecordedQuestion[]> {
  const kept: RecordedQuestion[] = [];
  for (const puzzle of PUZZLES) {
    // The runs were made months apart, and some generators changed, so questions are matched by their text.
    const questions = new Map<string, RecordedQuestion>();
    for (const { run, price } of MODELS) {
      const { name, system_prompt, results } = await readJson(join(folder, resultsPath(run, puzzle)), resultsSchema);
      for (const [index, { question: content, expected_answer, completions }] of results.entries()) {
        // Python's word for a puzzle that has many right answers.
        const expected = expected_answer === 'None' ? undefined : expected_answer;
        const messages: Message[] = [
          { role: 'system', content: system_prompt },
          { role: 'user', content },
        ];
        const question = questions.get(content) ?? {
          id: `rg-easy-${name}-${index}`,
          messages,
          expected,
          tags: [name],
          answers: {},
        };
        const inputTokens = promptTokensOf(messages);
        const [first, ...samples] = completions.map(({ full_model_response: text, score }) =>
          pricedAnswer(price, { text: text ?? '', correct: score >= 1, inputTokens }),
        );
        if (first) question.answers[run.split('_')[1]!] ??= samples.length > 0 ? { ...first, samples } : first;
        questions.set(content, question);
      }
    }
    kept.push(...[...questions.values()].filter(({ answers }) => Object.keys(answers).length === MODELS.length));
  }
  return kept;
}
