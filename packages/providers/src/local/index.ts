export { local, type LocalSettings } from './model.ts';
