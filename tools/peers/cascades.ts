// Two published cascades with a bound, each from one cheap model to the premium one. Both count losses and no wins.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { policyFrom } from '@daa/router';
import { premiumAttempt, replayRows } from '@daa/router/fit';
import { createRandom, type Decision, type ModelRequest, type RecordedQuestion, type StepState } from '@daa/spec';
import { fitPolicies, prepareDataset, splitForStream } from '@daa/training';
import { installPython } from './install.ts';

const [MAX_LOSS, FAILURE_CHANCE] = [0.02, 0.05];
/** The paper's settings (arXiv 2601.22446, appendix C.3). */
const B_PAC = { thresholds: 1001, warmUpSteps: 200, warmUpRate: 0.7, rate: 0.05, clip: 0.9 };
/** So high that the policy takes the cheap answer wherever it may, and so states its risk. */
const COST_WEIGHT = 100;

interface Request {
  /** DAA's estimate that the cheap answer is wrong where the premium one is right. */
  risk: number;
  loss: number;
  cheapUsd: number;
  premiumUsd: number;
}

/** The cost over the second half, and the net loss over the whole. */
export interface Figures {
  costShare: number;
  loss: number;
}

const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);

/** Traffic for the cheap model whose cascade is cheapest in hindsight, with risks fitted on the other half. */
export async function bestCascade(
  questions: RecordedQuestion[],
  premium: string,
  requests: number,
  seed: number,
): Promise<{ model: string; traffic: Request[] }> {
  let best = { model: '', pool: [] as Request[], costShare: Infinity };
  const usdOf = (name: string): number => sum(questions.map(({ answers }) => answers[name]?.costUsd ?? 0));
  const models = [...new Set(questions.flatMap(({ answers }) => Object.keys(answers)))].filter(
    (name) => name !== premium,
  );
  for (const model of models.sort((first, second) => usdOf(first) - usdOf(second))) {
    if (usdOf(model) / usdOf(premium) >= Math.min(1, best.costShare)) break;
    const pool = await scored(questions, premium, model, seed);
    let allowance = MAX_LOSS * pool.length;
    const escalated = pool
      .toSorted((first, second) => first.risk - second.risk)
      .filter(({ loss }) => (allowance -= Number(loss > 0)) < 0);
    const usd = sum(pool.map(({ cheapUsd }) => cheapUsd)) + sum(escalated.map(({ premiumUsd }) => premiumUsd));
    const costShare = usd / sum(pool.map(({ premiumUsd }) => premiumUsd));
    if (costShare < best.costShare) best = { model, pool, costShare };
  }
  const random = createRandom(seed);
  return {
    model: best.model,
    traffic: Array.from({ length: requests }, () => best.pool[random.integer(best.pool.length)]!),
  };
}

async function scored(questions: RecordedQuestion[], premium: string, model: string, seed: number): Promise<Request[]> {
  const pairs = questions.map((question) => {
    const answers = Object.entries(question.answers).filter(([name]) => name === premium || name === model);
    const first = answers.map(([name, { samples, passedCheck, ...answer }]) => [name, answer] as const);
    return { ...question, answers: Object.fromEntries(first) };
  });
  const dataset = await prepareDataset(pairs, { premium });
  const { fitted, drawn } = splitForStream(dataset, undefined, seed);
  const places = new Map(dataset.rows.map((row, index) => [row, index]));
  const [file] = await fitPolicies(
    dataset,
    fitted.map((row) => places.get(row)!),
    { seed, costWeights: [COST_WEIGHT], ablation: 'no-ppo' },
  );
  const policy = policyFrom(file!);
  const risks = new Map<ModelRequest, number | undefined>();
  const decide = (state: StepState): Decision => {
    const decision = policy.decide(state);
    risks.set(state.request, decision.risk);
    return decision;
  };
  replayRows(
    dataset,
    { ...policy, decide },
    drawn.flat().map((row) => places.get(row)!),
  );
  return drawn.flat().map((row) => {
    const [reference, cheap] = [premiumAttempt(row), row.attempts[1]![0]];
    const loss = Number(reference.correct) - Number(cheap?.correct ?? false);
    return { risk: risks.get(row.request) ?? 1, loss, cheapUsd: cheap?.costUsd ?? 0, premiumUsd: reference.costUsd };
  });
}

function figuresOf(traffic: Request[], isEscalated: boolean[]): Figures {
  const half = traffic.length / 2;
  const usd = traffic.map(({ cheapUsd, premiumUsd }, index) => cheapUsd + Number(isEscalated[index]) * premiumUsd);
  return {
    costShare: sum(usd.slice(half)) / sum(traffic.slice(half).map(({ premiumUsd }) => premiumUsd)),
    loss: sum(traffic.map(({ loss }, index) => (isEscalated[index] ? 0 : loss))) / traffic.length,
  };
}

/** Bets, for each threshold on the risk, that it loses too much, and serves under the highest that the bets have cleared. */
export function bPac(traffic: Request[], seed: number): Figures {
  const { thresholds, warmUpSteps, warmUpRate, rate, clip } = B_PAC;
  // The traffic was drawn from this seed, and the lots must not follow it.
  const random = createRandom(seed).fork();
  const bets = Array.from({ length: thresholds }, (_, index) => ({
    level: index / (thresholds - 1),
    logWealth: 0,
    sum: 0,
    squares: 1,
  }));
  const mostStake = clip / ((1 - rate) / rate - MAX_LOSS);
  let threshold = 0;
  const isEscalated = traffic.map(({ risk, loss }, step) => {
    const propensity = risk >= threshold ? 1 : step < warmUpSteps ? warmUpRate : rate;
    const isAsked = random.next() < propensity;
    const seen = isAsked && loss > 0 ? (1 - rate) / propensity : 0;
    let isCleared = true;
    threshold = 0;
    for (const bet of bets) {
      const payoff = MAX_LOSS - (risk < bet.level ? seen : 0);
      bet.logWealth += Math.log1p(Math.min(mostStake, Math.max(0, bet.sum / bet.squares)) * payoff);
      bet.sum += payoff;
      bet.squares += payoff ** 2;
      isCleared &&= bet.logWealth >= -Math.log(FAILURE_CHANCE);
      if (isCleared) threshold = bet.level;
    }
    return isAsked;
  });
  return figuresOf(traffic, isEscalated);
}

/** BARGAIN works on a whole batch, so it sees every request before it answers any. */
export function bargain(traffic: Request[], seed: number): Figures {
  const input = JSON.stringify({ traffic, seed, target: 1 - MAX_LOSS, delta: FAILURE_CHANCE });
  const python = installPython('bargain-venv', 'bargain==0.1.3');
  const output = execFileSync(python, [join(import.meta.dirname, 'bargain_peer.py')], { input, maxBuffer: Infinity });
  return figuresOf(traffic, JSON.parse(output.toString()) as boolean[]);
}
