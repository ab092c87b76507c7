export * from '@daa/io/worker';
