import { readJson } from '@daa/io';
import type { Policy } from '@daa/spec';
import { z } from 'zod';
import { premiumOnlyPolicy } from '@daa/engine';
import { learnedDecider } from './decide.ts';
import { parsePolicyFile, type PolicyFile } from './policy-file.ts';
import { withPremiumShare } from './premium-share.ts';

export async function readPolicyFile(path: string): Promise<PolicyFile> {
  return parsePolicyFile(await readJson(path, z.unknown()), path);
}

export async function loadPolicy(path: string): Promise<Policy> {
  return policyFrom(await readPolicyFile(path));
}

export function policyFrom(file: PolicyFile): Policy {
  const { pins, certificate } = file;
  if (file.kind === 'premium-only') return { ...premiumOnlyPolicy, pins, certificate };
  return { name: 'learned', pins, certificate, decide: withPremiumShare(learnedDecider(file), file.premiumShare) };
}
