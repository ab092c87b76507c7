import { checkEncoder } from '@daa/spec/testing';
import { keywordEncoder } from './encoder.ts';

await checkEncoder(keywordEncoder);
console.log('The encoder conforms.');
