export type RandomState = [number, number, number, number];

export interface Random {
  /** Uniform on [0, 1). */
  next(): number;
  /** Uniform on 0 to `count - 1`. */
  integer(count: number): number;
  /** Standard normal. */
  normal(): number;
  /** Shuffles in place, and returns its argument. */
  shuffle<List extends { length: number; [index: number]: unknown }>(list: List): List;
  /** An independent generator, seeded from this one. */
  fork(): Random;
  /** Pass it to `createRandom` to carry on from here, as a checkpoint does. */
  state(): RandomState;
}

const WARM_UP_DRAWS = 15;

/** A seeded SFC32 generator. It is not for secrets. */
export function createRandom(seed: number | RandomState): Random {
  const words = Int32Array.from(typeof seed === 'number' ? [0x9e3779b9, seed / 2 ** 32, seed, 1] : seed);

  function next(): number {
    const [b, c] = [words[1]!, words[2]!];
    const drawn = (words[0]! + b + words[3]!++) | 0;
    words[0] = b ^ (b >>> 9);
    words[1] = c + (c << 3);
    words[2] = ((c << 21) | (c >>> 11)) + drawn;
    return (drawn >>> 0) / 2 ** 32;
  }

  const integer = (count: number): number => Math.floor(next() * count);
  if (typeof seed === 'number') for (let draw = 0; draw < WARM_UP_DRAWS; draw++) next();

  return {
    next,
    integer,
    normal: () => Math.sqrt(-2 * Math.log(1 - next())) * Math.cos(2 * Math.PI * next()),
    shuffle(list) {
      for (let last = list.length - 1; last > 0; last--) {
        const other = integer(last + 1);
        [list[last], list[other]] = [list[other], list[last]];
      }
      return list;
    },
    fork: () => createRandom(integer(2 ** 32) + integer(2 ** 20) * 2 ** 32),
    state: () => [...words] as RandomState,
  };
}
