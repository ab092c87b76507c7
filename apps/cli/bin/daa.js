#!/usr/bin/env node
import { main } from '@daa/cli';

await main(process.argv);
