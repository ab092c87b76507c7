/** Files of a public GitHub repository, pinned by commit and by content. */
export interface DataSource {
  name: string;
  /** As `owner/name`. */
  repository: string;
  commit: string;
  licence: string;
  files: readonly { path: string; sha256: string }[];
}
