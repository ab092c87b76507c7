import { htmlEscape } from 'escape-goat';

/** Markup that is safe to place in a page. Make it with `html`, which escapes all else. */
export class Html {
  readonly #markup: string;

  constructor(trustedMarkup: string) {
    this.#markup = trustedMarkup;
  }

  toString(): string {
    return this.#markup;
  }
}

export type Content = Html | string | number | false | null | undefined | readonly Content[];

function render(content: Content): string {
  if (content instanceof Html) return content.toString();
  if (content === false || content === null || content === undefined) return '';
  if (typeof content === 'object') return content.map(render).join('');
  return htmlEscape(String(content));
}

/** A template whose values stay text, unless they are `Html` themselves. Lists are joined. */
export function html(parts: TemplateStringsArray, ...values: Content[]): Html {
  return new Html(String.raw({ raw: parts }, ...values.map(render)));
}
