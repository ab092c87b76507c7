import { miniLmEncoder } from '@daa/encoder/minilm';

const encoder = miniLmEncoder();
const { embedding } = await encoder.encode({ task: 'Refund order 7.', steps: ['Refund order 7.'], context: '' });
console.log(encoder.id, embedding.length);
