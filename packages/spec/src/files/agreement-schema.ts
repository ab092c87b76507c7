import { z } from 'zod';

const texts = z.array(z.string().min(1)).min(1);

export const answerFormatSchema = z
  .strictObject({
    labels: texts.optional().describe("The answer is one of these, alone on the reply's first or last line"),
    fields: texts.optional().describe('The only JSON fields that are compared; a dot reaches a nested one'),
    before: z.string().trim().min(1).optional().describe('The text that the answer follows, such as "Verdict:"'),
    after: z.string().trim().min(1).optional().describe('The text that ends the answer'),
  })
  .refine(
    ({ labels, fields, before, after }) => (fields ? !labels && !before && !after : before || (labels && !after)),
    'expected "fields" alone, or "labels", or "before" with an optional "after" and "labels"',
  );

export const toolSettingsSchema = z.record(
  z.string().min(1),
  z.strictObject({
    readOnly: z.boolean().optional().describe('The tool changes nothing, so the order of calls to it does not matter'),
    ignore: z.array(z.string().min(1)).optional().describe('Arguments that are not compared'),
  }),
);
