import { forecastOf, normalise } from './belief.ts';
import { advantageOf, planOf, prepend, prospectOf, reachesOf, type Prospect } from './plan.ts';
import { ladderPolicy, type Rung, type RunForecast, type RunPolicy } from './policy-file.ts';
import { triesOf } from './state.ts';

const MAX_RUNGS = 10;
/** A rung must add this much value. It stands for the wait, and keeps out models that fit only the noise. */
const LEAST_ADVANTAGE = 0.0005;

interface Search {
  prospects: readonly Prospect[];
  /** A model gets no more attempts than a replay can check. */
  maxTries: ReadonlyMap<string, number>;
}

interface Draft {
  rungs: Prospect[];
  tries: boolean[];
  value: number;
}

function draftOf(rungs: Prospect[], start: boolean[], weights: Float64Array): Draft {
  const { tries, value } = planOf(rungs, start, weights);
  return { rungs, tries, value };
}

/** The draft with one more rung, wherever that adds most. Undefined when none adds enough. */
function grown({ rungs, tries }: Draft, weights: Float64Array, { prospects, maxTries }: Search): Draft | undefined {
  if (rungs.length >= MAX_RUNGS) return undefined;
  const allowed = prospects.filter(({ model }) => triesOf(model, rungs) < maxTries.get(model)!);
  const reaches = reachesOf(rungs, tries, weights);
  const later = new Float64Array(weights.length);
  let best: { advantage: number; place: number; prospect: Prospect } | undefined;
  for (let place = rungs.length; place >= 0; place--) {
    if (tries[place]) prepend(rungs[place]!, later);
    else if (place < rungs.length) continue;
    for (const prospect of allowed) {
      const advantage = advantageOf(prospect, reaches[place]!, later);
      if (advantage > (best?.advantage ?? LEAST_ADVANTAGE)) best = { advantage, place, prospect };
    }
  }
  return best && draftOf(rungs.toSpliced(best.place, 0, best.prospect), tries.toSpliced(best.place, 0, true), weights);
}

/** Local search: add a rung, or take one out and put the best one back anywhere. */
function bestDraft(start: Prospect[], weights: Float64Array, search: Search): Draft {
  const pruned = (rungs: Prospect[]): Draft => {
    const { tries, value } = planOf(
      rungs,
      rungs.map(() => true),
      weights,
    );
    return { rungs: rungs.filter((_, place) => tries[place]), tries: tries.filter(Boolean), value };
  };
  const score = ({ value, rungs }: Draft): number => value - LEAST_ADVANTAGE * rungs.length;
  for (let draft = pruned(start); ;) {
    const shorter = draft.rungs.map((_, place) => pruned(draft.rungs.toSpliced(place, 1)));
    const longer = [draft, ...shorter].flatMap((each) => grown(each, weights, search) ?? []);
    const [next] = [...shorter, ...longer.map(({ rungs }) => pruned(rungs))].sort((a, b) => score(b) - score(a));
    if (!next || score(next) <= score(draft) + 1e-9) return draft;
    draft = next;
  }
}

interface PlannerOptions extends Pick<Search, 'maxTries'> {
  premium: string;
  costWeight: number;
}

/** The ladder for a typical task, with spare rungs for tasks that turn out small or large. */
export function fitPlanner(
  forecast: RunForecast,
  fixed: readonly Rung[],
  { premium, costWeight, maxTries }: PlannerOptions,
): RunPolicy {
  const prospects = forecast.models.map((model) => prospectOf(forecast, model, costWeight));
  const prospectFor = (model: string): Prospect => prospects.find((each) => each.model === model)!;
  const search = { prospects, maxTries };
  const { sizes } = forecast;
  const weightsWhere = (holds: (size: number) => boolean): Float64Array =>
    normalise(Float64Array.from(sizes, (size) => Number(holds(size))));
  const everyTask = weightsWhere(() => true);
  const start = fixed.map(({ model }) => prospectFor(model));
  const typical = bestDraft(start, everyTask, search).rungs;

  // Copies tell the typical task's rungs from spare ones of the same model.
  const planned = (typical.length > 0 ? typical : start).map((rung) => ({ ...rung }));
  let rungs = triesOf(premium, planned) > 0 ? planned : [...planned, prospectFor(premium)];
  const sorted = sizes.toSorted((first, second) => first - second);
  const [small, large] = [sorted[Math.floor(sizes.length / 3)]!, sorted[Math.floor((2 * sizes.length) / 3)]!];
  for (const weights of [weightsWhere((size) => size <= small), weightsWhere((size) => size >= large)]) {
    const draft = draftOf(
      rungs,
      rungs.map((rung) => planned.includes(rung)),
      weights,
    );
    rungs = grown(draft, weights, search)?.rungs ?? rungs;
  }

  const ladder = rungs.map((rung) => ({
    model: rung.model,
    costUsd: forecastOf(forecast, rung.model).costUsd,
    ...(!planned.includes(rung) && { spare: true }),
  }));
  return {
    ...ladderPolicy(ladder, premium),
    planner: { costWeight, forecast },
  };
}
