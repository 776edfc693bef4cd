export { indexPage as default } from './page-index.ts';
