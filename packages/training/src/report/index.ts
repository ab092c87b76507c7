export { frontierChart } from './charts.ts';
export { comparisonPage } from './comparison-page.ts';
export { policyPage, trainingPage } from './policy-page.ts';
export {
  caveatsOf,
  formatGap,
  methodName,
  methodsTable,
  spendingTable,
  summaryTable,
  type TextTable,
} from './tables.ts';
export { frontierVerdictOf, verdictOf } from './wording.ts';
