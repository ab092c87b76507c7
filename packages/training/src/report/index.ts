export { frontierChart } from './charts.ts';
export { comparisonPage, policyPage } from './pages.ts';
export {
  caveatsOf,
  formatGap,
  methodName,
  methodsTable,
  spendingTable,
  summaryTable,
  verdictOf,
  type TextTable,
} from './tables.ts';
