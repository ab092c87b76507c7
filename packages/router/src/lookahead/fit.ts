import { addExample, argmax, fitRelated, newRegression, type Regression } from '@daa/stats';
import { costOfAsking, follow, openGains, type TrainingCase } from '../fit/cases.ts';
import { possibleSets, type Team } from '../fit/team.ts';
import { acceptAction, ESCALATE } from '../plan/situation.ts';
import { blindGain, hopelessMembers, valueFeatures, type LookaheadPlan } from './predict.ts';

/** How many questions' worth of evidence a probe needs to pull away from the others of its depth. */
const SHRINKAGE = 5000;
/** A gain is about as noisy as the doubt before it is large, so confident cases weigh more. */
const LEAST_NOISE = 0.3;
/** The probes of one depth share most of their fit, so they divide the cases among them, about this many to a case. */
const PROBES_PER_CASE = 5;
/** A probe taken less often than this is more likely an error of the fit than a finding. */
const MIN_USES = 3;

/** Asking one member once a set has answered, and the examples of what that was worth. */
interface Step {
  asked: number;
  member: number;
  regression: Regression;
}

/**
 * What asking a member gained: how much likelier the new leader is to be right than the old one, both judged afterwards,
 * less the cost. The first part is 0 whenever the answer changes nothing, so it has far less noise than labels have.
 */
function probeGain(entry: TrainingCase, asked: number, member: number, costWeight: number): number {
  const { stages } = entry;
  const { tally, beliefs } = stages[asked | (1 << member)]!;
  const { leader } = stages[asked]!.tally;
  return tally.confidence - (leader < 0 ? 0 : beliefs[leader]!) - costWeight * costOfAsking(entry, asked, member);
}

/** Fitted backward induction: each set's probes are valued by what the plan for the larger sets then achieves. */
export function fitLookahead(cases: readonly TrainingCase[], team: Team, costWeight: number): LookaheadPlan {
  const plan: LookaheadPlan = { kind: 'lookahead', costWeight, probes: {} };
  // For each set and case, the gain of following the plan from there.
  const onward: Float64Array[] = [];

  function gainOfProbe(index: number, asked: number, member: number): number {
    const next = asked | (1 << member);
    const known = onward[next]!;
    if (Number.isNaN(known[index])) {
      const gains = openGains(plan, cases[index]!, next);
      const action = argmax(gains);
      known[index] =
        action === ESCALATE || action === acceptAction(cases[index]!.stages[0]!)
          ? gains[action]!
          : gainOfProbe(index, next, action);
    }
    return probeGain(cases[index]!, asked, member, costWeight) + known[index]!;
  }

  function addCase(index: number, { asked, member, regression }: Step): void {
    const { stages } = cases[index]!;
    const situation = stages[asked]!;
    if (!stages[asked | (1 << member)] || hopelessMembers(situation, costWeight) & (1 << member)) return;
    const value = gainOfProbe(index, asked, member) - blindGain(situation, member, costWeight);
    const weight = 1 / (1 - situation.tally.confidence + LEAST_NOISE);
    addExample(regression, valueFeatures(situation, member, costWeight), value, weight);
  }

  for (const sets of possibleSets(team).reverse()) {
    const steps = sets
      .flatMap((asked) => team.members.map((_, member) => ({ asked, member, regression: newRegression() })))
      .filter(({ asked, member }) => onward[asked | (1 << member)] && !(asked & (1 << member)));
    const stride = Math.ceil(steps.length / PROBES_PER_CASE);
    // Case by case, so that each is read from memory once.
    for (let index = 0; index < cases.length; index++)
      for (let place = index % stride; place < steps.length; place += stride) addCase(index, steps[place]!);
    const probes = steps.filter(({ regression }) => regression.count > 0);
    const values = fitRelated(
      probes.map(({ regression }) => regression),
      SHRINKAGE / stride,
    );
    probes.forEach(({ asked, member }, place) => (plan.probes[asked] ??= []).push({ member, value: values[place]! }));
    for (const asked of sets) onward[asked] = new Float64Array(cases.length).fill(NaN);
  }
  return prune(plan, cases);
}

/** Keeps only the probes that the cases took, so that a policy pins no model it has no use for. */
function prune(plan: LookaheadPlan, cases: readonly TrainingCase[]): LookaheadPlan {
  const uses: number[][] = [];
  for (const entry of cases) {
    let asked = 0;
    for (const member of follow(entry, plan).actions) {
      const counts = (uses[asked] ??= []);
      counts[member] = (counts[member] ?? 0) + 1;
      asked |= 1 << member;
    }
  }
  const probes: LookaheadPlan['probes'] = {};
  const reached = new Set([0]);
  for (const asked of reached) {
    probes[asked] = (plan.probes[asked] ?? []).filter(({ member }) => (uses[asked]![member] ?? 0) >= MIN_USES);
    for (const { member } of probes[asked]) reached.add(asked | (1 << member));
  }
  return { ...plan, probes };
}
