import type { Grade, Question } from '@daa/spec';
import type { Grader } from '@daa/training';

/**
 * A configuration's grader, for audits. A live request has no label, and a grader that compared both answers with a
 * missing one would find every difference harmless. So reading one fails, and the difference counts as a loss.
 */
export function auditGrade(grader: Grader): Grade {
  return (answer, request) => {
    const question = { ...request };
    for (const field of ['id', 'expected', 'tags'])
      Object.defineProperty(question, field, {
        get() {
          throw new Error(`it read "${field}", which only a task file has`);
        },
      });
    return grader(answer, question as Question);
  };
}
