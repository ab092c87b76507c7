export * from './format.ts';
export * from './html.ts';
export * from './page.ts';
export * from './parts.ts';
export * from './plot.ts';
export * from './style.ts';
