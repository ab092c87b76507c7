import { InvalidArgumentError, Option } from 'commander';

export interface JsonFlag {
  json?: boolean;
}

/** An argument parser for a number within bounds. */
export function numberIn(min: number, max = Infinity): (text: string) => number {
  return (text) => {
    const value = text.trim() === '' ? NaN : Number(text);
    if (Number.isFinite(value) && value >= min && value <= max) return value;
    throw new InvalidArgumentError(
      `Expected a number ${max === Infinity ? `of at least ${min}` : `from ${min} to ${max}`}.`,
    );
  };
}

export function integerIn(min: number, max = Infinity): (text: string) => number {
  return (text) => {
    const value = numberIn(min, max)(text);
    if (!Number.isInteger(value)) throw new InvalidArgumentError('Expected a whole number.');
    return value;
  };
}

export function jsonOption(): Option {
  return new Option('--json', 'print one JSON document');
}

export function seedOption(): Option {
  return new Option('--seed <n>', 'seed of the random generator')
    .argParser(integerIn(0, Number.MAX_SAFE_INTEGER))
    .default(1);
}

export function configOption(): Option {
  return new Option('--config <file>', 'configuration: JSON, or a .ts or .js module').default('daa.config.json');
}
