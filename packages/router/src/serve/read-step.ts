import { isRejected } from '@daa/engine';
import type { StepState, Trace } from '@daa/spec';
import { beliefsOf } from '../belief/predict.ts';
import { tallyOf } from '../belief/tally.ts';
import { pollOf, votesOf, type ScoredAnswer } from '../belief/votes.ts';
import { isWorthChecking, scoreAfterPass } from '../check/predict.ts';
import { escalationOf } from '../escalation/predict.ts';
import { observe, type AnswerView } from '../features/observe.ts';
import { remember } from '../features/remember.ts';
import type { Router } from '../file/policy-file.ts';
import { forecastOf, type Forecast } from '../forecast/predict.ts';
import type { Situation } from '../plan/situation.ts';
import { scoreOf } from '../score/predict.ts';

export interface StepReading {
  /** Its leader is a place in `StepState.candidates`. */
  situation: Situation;
  /** False after a call that training never saw the like of. */
  isForeseen: boolean;
  /** A candidate that is worth verifying before anything else is done. */
  toCheck?: number;
  /** Where that is the only answer left: how things would stand if it failed. */
  ifRejected?: Situation;
}

/** Applies the predictors to a step so far. All the settings of a policy share one, so nothing is worked out twice. */
export function stepReader(router: Router): (state: StepState) => StepReading {
  const { team, members, comparesAnswers, answerKinds } = router;
  const { forecaster, scorer, check, affinity, belief, escalation } = router.predictors;
  const forecasts = new WeakMap<Trace, Forecast>();
  const scores = new WeakMap<AnswerView, number>();

  return (state) => {
    const { task, views } = observe(state);
    const forecast = remember(forecasts, state.trace, () => forecastOf(forecaster, task));
    const answers: ScoredAnswer[] = [];
    let asked = 0;
    let isForeseen = true;
    let toCheck: number | undefined;
    state.candidates.forEach((candidate, index) => {
      const { fault, reading, verdict } = candidate;
      const model = team.indexOf(candidate.model);
      const member = members.findIndex((place, each) => place === model && !(asked & (1 << each)));
      if (member <= 0 || fault === 'failed' || !(fault || answerKinds.includes(reading.kind))) isForeseen = false;
      else asked |= 1 << member;
      const view = views[index];
      if (!view || model < 0 || isRejected(candidate)) return;
      let score = remember(scores, view, () => scoreOf(scorer, view, model, forecast));
      if (check && verdict) score = scoreAfterPass(check, score);
      else if (check && isWorthChecking(check, score) && state.allows({ strategy: 'verify', candidate: index }))
        toCheck = index;
      answers.push({ index, model, view, score, group: comparesAnswers ? candidate.group : index });
    });
    function situationOf(voting: readonly ScoredAnswer[], mayForgoCheck: boolean): Situation {
      const poll = pollOf(votesOf(voting, affinity), views.length);
      const tally = tallyOf(poll, beliefsOf(poll, forecast, belief, comparesAnswers), forecast);
      return { members, asked, forecast, tally, escalation: escalationOf(escalation, tally, forecast), mayForgoCheck };
    }
    const isLastHope = toCheck !== undefined && answers.length === 1 && views.every(Boolean);
    return {
      situation: situationOf(answers, false),
      isForeseen,
      toCheck,
      ifRejected: isLastHope ? situationOf([], true) : undefined,
    };
  };
}
