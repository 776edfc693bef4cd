import { removeUnseen } from './clutter.ts';

export function findMainContent(root: Element): Element {
  removeUnseen(root);
  for (const element of root.querySelectorAll(
    'nav, aside, footer, #menu, .nav, .footer, .sidebar, .links, [class*=cookie]',
  ))
    element.remove();
  return root.querySelector('main') ?? root.querySelector('h1')?.parentElement ?? root;
}
