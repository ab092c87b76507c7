/** A part fitted to all the training questions, and for each inner fold one that was fitted without it. */
export interface CrossFitted<Part> {
  all: Part;
  without: Part[];
}

export const INNER_FOLDS = 5;
