import type { Candidate, Decision, DecisionRecord, Policy, StepState } from '@daa/spec';
import { sumCosts } from '../cost/estimate.ts';
import { votersOf } from '../decision/examine.ts';
import { economyOf, escalate } from './moves.ts';
import { TrackRecord, type ProbeOutcome } from './track-record.ts';

const VOTES_NEEDED = 2;
/** What a probe is taken to cost, as a share of a premium call, where prices are unknown or all zero. */
const ASSUMED_COST_SHARE = 0.1;

/**
 * The untrained default. It accepts an economy answer only when two agree and none dissents, and it keeps a track
 * record, so that it stops probing where that does not pay or where audits contradict the agreements.
 */
export function agreementPolicy({ parallel = false }: { parallel?: boolean } = {}): Policy {
  const records = new Map<string, TrackRecord>();

  function recordFor(state: StepState): TrackRecord {
    const { tools, responseFormat } = state.request;
    const isOneModel = teamOf(state).length === 1;
    const kind = `${tools?.length ? 'tools' : responseFormat ? 'json' : 'text'} ${isOneModel}`;
    if (!records.has(kind)) records.set(kind, new TrackRecord(isOneModel));
    return records.get(kind)!;
  }

  function decide(state: StepState): Decision {
    const drafts = draftsOf(state);
    const voters = votersOf(drafts);
    const canEscalate = state.offers.has(state.premium);
    if (voters.length >= VOTES_NEEDED) {
      if (!isUnanimous(voters)) return escalate(state, voters.some(isProse) ? 'unconfirmed-prose' : 'disagreement');
      const record = recordFor(state);
      if (canEscalate ? record.isAuditDue() : !record.isTrusted) return escalate(state, 'audit');
      return { action: { strategy: 'accept', candidate: voters[0]!.group }, reason: 'agreement' };
    }

    const waiting = stillToAsk(state, drafts);
    if (voters.length + waiting.length < VOTES_NEEDED) return escalate(state, 'too-few-votes');
    const team = parallel ? waiting : waiting.slice(0, VOTES_NEEDED - voters.length);
    if (state.candidates.length === 0 && canEscalate) {
      const objection = recordFor(state).objection(...costsOf(state, team));
      if (objection) return escalate(state, objection);
    }
    const together = { strategy: 'team', models: team } as const;
    const action = parallel && state.allows(together) ? together : ({ strategy: 'single', model: team[0]! } as const);
    return { action, reason: 'probe' };
  }

  return {
    name: 'agreement',
    decide,
    learn(state, record) {
      if (draftsOf(state).length > 0) recordFor(state).add(outcomeOf(state, record));
    },
  };
}

function draftsOf({ candidates, premium }: StepState): Candidate[] {
  return candidates.filter(({ model }) => model !== premium);
}

/** The economy models that have been asked or may be. */
function teamOf(state: StepState): string[] {
  return [...new Set([...economyOf(state), ...draftsOf(state).map(({ model }) => model)])];
}

/** A lone economy model is sampled twice. In a larger team, each model has one vote. */
function stillToAsk(state: StepState, drafts: readonly Candidate[]): string[] {
  const offered = economyOf(state);
  if (teamOf(state).length === 1) return [...offered, ...offered].slice(drafts.length);
  return offered.filter((name) => drafts.every(({ model }) => model !== name));
}

function costsOf({ offers, premium }: StepState, team: readonly string[]): [teamUsd: number, premiumUsd: number] {
  const teamUsd = sumCosts(team.map((name) => offers.get(name)?.expectedCostUsd));
  const premiumUsd = offers.get(premium)?.expectedCostUsd;
  if (premiumUsd === undefined || (premiumUsd === 0 && !teamUsd)) return [ASSUMED_COST_SHARE, 1];
  return [teamUsd ?? ASSUMED_COST_SHARE * premiumUsd, premiumUsd];
}

function isUnanimous(voters: readonly Candidate[]): boolean {
  return voters.every(({ group }) => group === voters[0]!.group);
}

function isProse({ reading }: Candidate): boolean {
  return reading.kind === 'prose';
}

function outcomeOf(state: StepState, { decisions, calls, chosen }: DecisionRecord): ProbeOutcome {
  const judgeUsd = calls.reduce((sum, call) => sum + (call.purpose === 'judge' ? (call.costUsd ?? 0) : 0), 0);
  const [agreed] = votersOf(draftsOf(state));
  if (!agreed || decisions.every(({ reason }) => reason !== 'audit'))
    return { agreed: chosen === agreed?.model, judgeUsd, differed: undefined };
  const audit = state.candidates.find(({ model }) => model === state.premium);
  if (!audit || audit.fault) return { agreed: true, judgeUsd, differed: undefined };
  // Two texts that the rules cannot compare are evidence neither way.
  const pair = [agreed, audit];
  const isUnclear =
    !isUnanimous(pair) && pair.some(isProse) && pair.every(({ reading }) => reading.kind !== 'tool-calls');
  return { agreed: true, judgeUsd, differed: isUnclear ? undefined : !isUnanimous(pair) };
}
