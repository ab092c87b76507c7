/** Words that deny a claim or make it conditional. */
export const NEGATION =
  /\b(?:no|not|never|none|neither|nor|cannot|without|unless|if|whether|except|wrong|incorrect|false|doubt|unlikely)\b|n['’]t\b/i;

/** Words beside a number that change what it claims. */
export const QUALIFIER =
  /\b(?:or|least|most|over|under|above|below|up to|than|about|around|approximately|roughly|nearly|almost|maybe|perhaps|minus|negative|plus|half|halves|thirds?|quarters?|twice|double|dozens?|hundreds?|thousands?|millions?|billions?|trillions?|bn|mn|mln|mil|lakhs?|crores?|grand|tenths?|fifths?|loss|deficit|decrease|squared|cubed|factorial|root|sqrt|pi|am|pm|bce?|ago)\b/i;

export const NUMBER_WORDS: readonly string[] = `zero one two three four five six seven eight nine ten eleven twelve
  thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty`.split(/\s+/);

export function countWords(text: string): number {
  return text.match(/\S+/g)?.length ?? 0;
}
