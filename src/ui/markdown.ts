import { raw } from 'hono/html';
import MarkdownIt from 'markdown-it';
import type { Markup } from './layout.ts';

// A report quotes other people's pages: their tags stay text, and nothing is loaded from their sites.
const markdown = new MarkdownIt({ html: false }).disable('image');
markdown.validateLink = (url) => /^https?:\/\//i.test(url);

export const renderMarkdown = (text: string): Markup => raw(markdown.render(text));
