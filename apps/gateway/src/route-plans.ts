import { resolve } from 'node:path';
import { InputError, type ArbitratorOptions, type Model } from '@daa/spec';
import { DEFAULT_ROUTE } from './model-names.ts';
import type { RoutePlan } from './route.ts';
import type { Settings } from './settings.ts';

/** Each route's options: the configuration's, with the route's own pool, policy and bound. The first is `daa`. */
export function planRoutes(main: Omit<RoutePlan, 'name'>, routes: Settings['routes'], folder: string): RoutePlan[] {
  const { premium: mainPremium, economy: mainEconomy = [], policy: mainPolicy } = main.options;
  const pool = [mainPremium, ...mainEconomy];
  const { [DEFAULT_ROUTE]: first = {}, ...others } = routes;
  return [[DEFAULT_ROUTE, first] as const, ...Object.entries(others)].map(([name, route]) => {
    const modelIn = (field: string, wanted: string): Model => {
      const model = pool.find((candidate) => candidate.name === wanted);
      if (model) return model;
      const names = pool.map((candidate) => candidate.name).join(', ');
      throw new InputError(`gateway: routes.${name}.${field}: ${JSON.stringify(wanted)} is not one of ${names}`);
    };
    const premium = modelIn('premium', route.premium ?? mainPremium.name);
    const listed = route.economy?.map((wanted) => modelIn('economy', wanted)) ?? mainEconomy;
    const options: ArbitratorOptions = {
      ...main.options,
      premium,
      fallbacks: premium === mainPremium ? main.options.fallbacks : undefined,
      economy: [...new Set(listed)].filter((model) => model !== premium),
      ...(route.maxLoss !== undefined && { maxLoss: route.maxLoss }),
    };
    if (name === DEFAULT_ROUTE) return { name, options, policyPath: main.policyPath };
    // A fixed strategy suits any route. A trained policy suits only the work that it was trained on.
    const policy = mainPolicy?.pins?.premium === undefined ? mainPolicy : undefined;
    return { name, options: { ...options, policy }, policyPath: route.policy && resolve(folder, route.policy) };
  });
}
