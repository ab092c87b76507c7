import { hash } from 'node:crypto';
import { premiumOnlyPolicy } from '@daa/engine';
import type { Policy, Setting } from '@daa/spec';
import { familiarityTest } from '../familiarity/predict.ts';
import type { LearnedPolicyFile, PolicyFile, Router } from '../file/policy-file.ts';
import { parsePolicyFile, readPolicyFile } from '../file/read.ts';
import { deciders } from './decide.ts';
import { withPremiumShare } from './premium-share.ts';

export interface TrainedPolicy extends Policy, Pick<LearnedPolicyFile, 'note' | 'trainedOn'> {}

const PREMIUM_ONLY: Setting = {
  name: 'premium only',
  cost: 1,
  loss: 0,
  decide: (state) => premiumOnlyPolicy.decide(state),
};

export function costWeightLabel(costWeight: number): string {
  return `cost weight ${costWeight}`;
}

/** A policy that follows one decision function, under a router's pins. */
export function policyOver({ pins }: Router, decide: Policy['decide']): Policy {
  return { name: 'learned', pins, verifies: pins.guards?.verifier !== undefined, decide };
}

function learnedPolicy(file: LearnedPolicyFile): TrainedPolicy {
  const { certificate, note, trainedOn, familiarity, premiumShare: share = 0 } = file;
  const deciderOf = deciders(file);
  const fitted = file.settings.map(({ plan, estimate }): Setting => ({
    name: costWeightLabel(plan.costWeight),
    cost: estimate.costUsd / estimate.premium.costUsd,
    loss: estimate.lost - estimate.won,
    decide: deciderOf(plan, estimate.calls),
  }));
  const start = file.start === null ? PREMIUM_ONLY : withPremiumShare(fitted[file.start]!, share);
  const cheaper = new Set([start, ...fitted.filter(({ cost }) => cost < 1)]);
  cheaper.delete(PREMIUM_ONLY);
  const settings = [PREMIUM_ONLY, ...[...cheaper].sort((first, second) => second.cost - first.cost)];
  const ladder = {
    id: hash('sha256', JSON.stringify([file.predictors.belief, file.settings, file.start, share]), 'base64url'),
    settings,
    start: settings.indexOf(start),
    isFamiliar: familiarity && familiarityTest(familiarity),
  };
  return { ...policyOver(file, (state) => start.decide(state)), certificate, ladder, note, trainedOn };
}

export function policyFrom(file: PolicyFile): TrainedPolicy {
  // JSON that a program read by itself may be of an earlier version.
  if ((file.version as number) === 1) return policyFrom(parsePolicyFile(file, 'The policy'));
  const { pins, certificate, note } = file;
  return file.kind === 'learned' ? learnedPolicy(file) : { ...premiumOnlyPolicy, pins, certificate, note };
}

export async function loadPolicy(path: string): Promise<TrainedPolicy> {
  return policyFrom(await readPolicyFile(path));
}
