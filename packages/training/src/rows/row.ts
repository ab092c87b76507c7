/** One record of a file. A record that could not be read has a `fault`, so that a reader of logs can go on. */
export interface Row {
  value?: unknown;
  fault?: string;
  /** The file and line, for messages. */
  place: string;
  /** A name for a row that has none. Titles and empty rows above a table do not change it. */
  defaultId: string;
}
