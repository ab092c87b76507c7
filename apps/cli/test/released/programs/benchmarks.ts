import { bm25Retriever, dataSources, scoreNumeric } from '@daa/benchmarks';

const question = 'What was revenue, in USD millions?';
console.log(scoreNumeric(question, '$2450.00', 'Revenue was $2.45 billion.')); // true

const retriever = await bm25Retriever([
  { docid: '1', text: 'The viaduct was built in 1902.' },
  { docid: '2', text: 'The lighthouse stands on a rock.' },
]);
console.log((await retriever.search('viaducts', 1))[0]?.docid); // 1

for (const { name, licence } of dataSources) console.log(`${name}: ${licence}`);
