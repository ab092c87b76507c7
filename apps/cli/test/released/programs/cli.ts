import { main } from '@daa/cli';

await main(['node', 'daa', 'demo', '--questions', '500']);
