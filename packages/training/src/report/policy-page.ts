import { callout, formatPercent, html, isolate, page, table, type Content, type Html } from '@daa/report';
import type { Certificate } from '@daa/spec';
import type { Training } from '../certify/train-policy.ts';
import type { PolicyEvaluation } from '../evaluate/evaluate-policy.ts';
import { behaviourSections, figureTiles, lossesSection, notesOf } from './sections.ts';
import { caveatsOf, formatPoints, summaryTable } from './tables.ts';
import { formatBound } from './wording.ts';

const count = (questions: number): string => questions.toLocaleString('en-US');

/** A self-contained page for someone who is deciding whether to trust a policy. It quotes prompts and answers. */
export async function policyPage(result: PolicyEvaluation, recording: string): Promise<string> {
  const { certificate, premium, questions, trainingQuestions, accuracyGap, costShare, cases } = result;
  const isFair = trainingQuestions === 0;
  const isBroken = certificate !== undefined && accuracyGap.high < -certificate.maxLoss;
  const heldOut = certificate?.heldOut;
  const replayed = isFair ? `On these ${count(questions)} questions` : 'On questions that it was trained on';
  return titled(recording, [
    isBroken &&
      callout(
        'bad',
        'The bound does not hold on these questions',
        `Accuracy changes by ${formatPoints(accuracyGap.value)} points here. They differ from those that it was certified on, so train it again with them.`,
      ),
    boundOf(certificate, premium.model, !isBroken),
    isFair && figureTiles(accuracyGap.value, costShare.value, premium),
    !isFair &&
      heldOut && [
        figureTiles(heldOut.accuracyGap, heldOut.costShare, premium),
        html`<p>Those figures are from the ${count(certificate.questions)} held-out questions, which the policy had not seen. The rest of this page is from the replay.</p>`,
      ],
    notesOf(caveatsOf(result)),
    table(...summaryTable(replayed, [{ ...result, label: 'DAA' }], premium)),
    html`<p class="note">Replayed from recorded answers, with no audits. Every call is counted, and ranges are 95% intervals.</p>`,
    lossesSection(cases, `these ${count(questions)} questions`),
    await behaviourSections(result, cases, premium),
  ]);
}

/** The same page for a policy that has just been trained, from its held-out questions. */
export async function trainingPage(training: Training, recording: string): Promise<string> {
  const { status, note, policy, premium, questions, accuracy, costUsd, behaviour, cases } = training;
  const caveats = notesOf(caveatsOf({ ...training, skipped: questions.skipped }));
  if (!behaviour || !cases)
    return titled(recording, [
      callout('warning', `No saving was shown, so it starts on ${isolate(premium.model)} alone`, note),
      caveats,
    ]);
  const isHeldOut = status === 'certified';
  const heading = isHeldOut
    ? `On ${count(questions.heldOut)} held-out questions`
    : `Estimated on ${count(questions.fitted)} questions`;
  return titled(recording, [
    callout(isHeldOut ? 'good' : 'warning', claimOf(policy.certificate, premium.model), note),
    figureTiles(accuracy - premium.accuracy, costUsd / premium.costUsd, premium),

    caveats,
    table(...summaryTable(heading, [{ ...training, label: 'DAA' }], premium)),
    html`<p class="note">Replayed from recorded answers, with no audits. Every call is counted.</p>`,
    lossesSection(
      cases,
      isHeldOut
        ? `the ${count(questions.heldOut)} held-out questions`
        : 'the questions that it was trained on, which flatter it',
    ),
    await behaviourSections(behaviour, cases, premium),
  ]);
}

function titled(recording: string, body: Content): string {
  return page(`Can you trust this policy on ${isolate(recording)}?`, body);
}

function claimOf(certificate: Certificate | undefined, premium: string): string {
  if (!certificate) return 'This policy has no certified bound';
  const { maxLoss, gradedBy } = certificate;
  return gradedBy === 'labels'
    ? `Certified to lose at most ${formatBound(maxLoss)} against ${isolate(premium)}`
    : `Certified to lose at most ${formatBound(maxLoss)}, where an answer without a label is wrong unless ${isolate(premium)} agrees`;
}

function boundOf(certificate: Certificate | undefined, premium: string, holds: boolean): Html {
  const headline = claimOf(certificate, premium);
  if (!certificate)
    return callout(
      'warning',
      headline,
      'Its figures are estimates. To prove a bound, run daa train on a graded recording.',
    );
  const { confidence, questions } = certificate;
  return callout(
    holds ? 'good' : 'plain',
    headline,
    `That was shown with ${formatPercent(confidence, 0)} confidence on ${count(questions)} held-out questions, and holds for questions like them.`,
  );
}
