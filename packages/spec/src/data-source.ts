/** Files of a public GitHub repository, pinned by commit and by content. */
export interface DataSource {
  name: string;
  /** As `owner/name`. */
  repository: string;
  commit: string;
  licence: string;
  files: readonly { path: string; sha256: string }[];
  /** Further files, too many to pin one by one. `sha256` is over them all, as for `archive`. */
  batch?: { paths: readonly string[]; sha256: string };
  /**
   * Whole folders, besides `files`, which are taken from the repository's tarball at the commit.
   * `sha256` is over the lines `<sha256 of file>  <path>\n` of their files, sorted by path.
   */
  archive?: { folders: readonly string[]; sha256: string };
}
