export * from './format.ts';
export * from './html.ts';
export * from './page.ts';
export * from './plot.ts';
