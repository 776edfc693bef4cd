import { cellsOf, type Part, parseMarkdown, textOf } from './tree.ts';

function itemText(item: Part, bullet: string): string {
  const text = item.children.map(blockText).join('\n');
  return `${bullet} ${text.replaceAll('\n', `\n${' '.repeat(bullet.length + 1)}`)}`;
}

function blockText(part: Part): string {
  switch (part.type) {
    case 'heading':
      return `${textOf(part)}\n${(part.tag === 'h1' ? '=' : '-').repeat(Math.min(80, textOf(part).length))}`;
    case 'bullet_list':
      return part.children.map((item) => itemText(item, '-')).join('\n');
    case 'ordered_list':
      return part.children
        .map((item, at) => itemText(item, item.sourceNumber ? `[${at + 1}]` : `${at + 1}.`))
        .join('\n');
    case 'table':
      return cellsOf(part)
        .map((cells) => cells.map(textOf).join('\t'))
        .join('\n');
    default:
      return textOf(part).trimEnd();
  }
}

export const toText = (markdown: string): string => `${parseMarkdown(markdown).map(blockText).join('\n\n')}\n`;
