import { InputError, type Diversity, type LikenessSignal, type ReadReply } from '@daa/spec';
import { builtInSignals } from './signals.ts';

/** What each signal prepared of one answer, in the signals' order. */
export type Profile = readonly unknown[];

export function signalsOf(diversity: Diversity): readonly LikenessSignal[] {
  return diversity.signals ?? builtInSignals;
}

export function profileOf(signals: readonly LikenessSignal[], answer: ReadReply): Profile {
  return signals.map((signal) => signal.prepare(answer));
}

/** Each signal's likeness of two answers, from 0 to 1. Undefined where it does not apply to both. */
export function likeness(signals: readonly LikenessSignal[], first: Profile, second: Profile): (number | undefined)[] {
  return signals.map((signal, index) => {
    if (first[index] === undefined || second[index] === undefined) return undefined;
    const value = signal.compare(first[index], second[index]);
    if (value >= 0 && value <= 1) return value;
    throw new InputError(`The signal "${signal.name}" gave ${value}, but a likeness is from 0 to 1`);
  });
}
