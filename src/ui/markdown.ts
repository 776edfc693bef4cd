import { raw } from 'hono/html';
import MarkdownIt from 'markdown-it';
import type { Markup } from './layout.ts';

// A report quotes other people's pages: their tags stay text, and nothing is loaded from their sites.
const markdown = new MarkdownIt({ html: false, linkify: true }).disable('image');
markdown.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
markdown.validateLink = (url) => /^https?:\/\//i.test(url);

export const renderMarkdown = (text: string): Markup => raw(markdown.render(text));
