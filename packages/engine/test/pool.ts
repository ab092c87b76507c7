import { createDiversity } from '@daa/diversity';
import { ModelError, usageOf } from '@daa/spec';
import { scriptedModel } from '@daa/spec/testing';
import { createEngine } from '../src/index.ts';

export const diversity = createDiversity();

export const cheap = (name, script, settings = {}) =>
  scriptedModel(name, script, { price: { input: 0.1, output: 0.5 }, ...settings });
export const dear = (script, settings = {}) =>
  scriptedModel('big', script, { price: { input: 4, output: 20 }, ...settings });

/** An engine over the economy models `a` and `b` and the premium model `big`. Each is a script or a model.
 * The autopilot is off unless `audit` is given. */
export function pool({ a = '42', b = a, big = 'premium answer', ...options } = {}) {
  const models = {
    a: a.generate ? a : cheap('a', a),
    b: b.generate ? b : cheap('b', b),
    big: big.generate ? big : dear(big),
  };
  const records = [];
  const engine = createEngine({
    premium: models.big,
    economy: [models.a, models.b],
    diversity,
    audit: { sampleRate: 0 },
    onDecision: (record) => records.push(record),
    ...options,
  });
  return { engine, records, ...models };
}

export const reasons = ({ record }) => record.decisions.map(({ reason }) => reason);
export const user = (content) => ({ role: 'user', content });
export const tokens = (count) => 'word'.repeat(count);

export const tool = (name, parameters = { type: 'object' }) => ({ type: 'function', function: { name, parameters } });
export const calls = (name, input = {}) => ({ toolCalls: [{ id: 'call_1', name, arguments: input }] });

export const failing =
  (fault = 'server', usage = undefined) =>
  () => {
    throw new ModelError('it failed', { model: 'model', fault, usage });
  };

/** Never answers. When aborted, it reports what it had used. */
export const hanging = (_request, { signal }) =>
  new Promise((_resolve, reject) => {
    const usage = usageOf({ input: 1000, output: 100 });
    signal.addEventListener('abort', () =>
      reject(new ModelError('aborted', { model: 'model', fault: 'aborted', usage })),
    );
  });

/** Takes the given actions in turn, by how many candidates there are. */
export const following = (...actions) => ({
  name: 'test',
  decide: ({ candidates }) => ({ action: actions[Math.min(candidates.length, actions.length - 1)], reason: 'test' }),
});

/** Believes the first cheap answer, as a careless trained policy might. */
export const gullible = following({ strategy: 'single', model: 'a' }, { strategy: 'accept', candidate: 0 });
