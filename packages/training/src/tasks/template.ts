import { InputError } from '@daa/spec';
import { asText, Fields, keyOf } from '../rows/fields.ts';

/** `{{name}}`, or `{name}` and `${name}` as Python and JavaScript write it. */
const PLACEHOLDER = /\{\{\{?([^{}\n]{1,200}?)\}?\}\}|\$?\{([\p{L}_][\p{L}\p{N}_ .-]{0,200})\}/gu;
/** Between double braces, other text is taken for code or JSON unless the user wrote the template on purpose. */
const NAME = /^[\p{L}_][\p{L}\p{N}_ .-]*(\|.*)?$/u;

export function placeholdersIn(template: string): string[] {
  return [...template.matchAll(PLACEHOLDER)].map(([, double, single]) => (double ?? single!).trim());
}

/** Fills a template from a row's columns. Values are not searched for further placeholders. */
export class Template {
  /** The keys of the columns that went into the text. */
  readonly used = new Set<string>();
  readonly #columns: Fields;
  readonly #cellsAreLiteral: boolean;

  constructor(columns: Fields, cellsAreLiteral = false) {
    this.#columns = columns;
    this.#cellsAreLiteral = cellsAreLiteral;
  }

  /** A template from the command line, in which all that stands between double braces must be a column. */
  fillFlag(flag: string, template: string): string {
    if (/\{%.*?%\}/.test(template)) throw new InputError(`${flag}: takes {{Column}} only, and no {% tags %}`);
    return this.#fill(
      template,
      () => true,
      (name) => {
        const names = Object.keys(this.#columns.source).join(', ');
        return `${flag}: {{${name}}} is not filled, since no column has that name (there are ${names})`;
      },
    );
  }

  /** A template in a cell, which may not draw on the columns that `isOpen` rules out, such as the label. */
  fillCell(column: string, template: string, isOpen: (key: string) => boolean): string {
    if (this.#cellsAreLiteral) return template;
    return this.#fill(template, isOpen, (name) =>
      NAME.test(name)
        ? `${column}: {{${name}}} is not filled. Add that column, or send the text as it is with --${column === 'system' ? 'system' : 'prompt'} '{{${column}}}'`
        : undefined,
    );
  }

  /** Fills what names an open column, and leaves the rest. */
  fillKnown(template: string, isOpen: (key: string) => boolean = () => true): string {
    return this.#cellsAreLiteral ? template : this.#fill(template, isOpen, () => undefined);
  }

  #fill(template: string, isOpen: (key: string) => boolean, faultOf: (name: string) => string | undefined): string {
    return template.replace(PLACEHOLDER, (whole, double?: string, single?: string) => {
      const name = (double ?? single!).trim();
      // A dot leads into a column that holds an object.
      const [column = '', ...path] = this.#columns.has(name) ? [name] : name.split('.');
      let holder = this.#columns;
      const last = [column, ...path].reduce((outer, inner) => ((holder = holder.object(outer)), inner));
      if (isOpen(keyOf(column)) && holder.has(last)) {
        this.used.add(keyOf(column));
        return asText(holder.get(last));
      }
      const fault = double === undefined ? undefined : faultOf(name);
      if (fault) throw new InputError(fault);
      return whole;
    });
  }
}
