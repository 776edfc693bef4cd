import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { oneLine, printable } from '../../src/cli/terminal.ts';

const pieces = ['\x1b', '[2J', ']0;', '\x07', '\x9b', '\r', '\n', '\b', '\0', '\x7f', '\u202e', 'a', ' ', '灯'];
const noisyText = fc.array(fc.constantFrom(...pieces)).map((parts) => parts.join(''));

describe('text for the terminal', () => {
  it('never holds a control character but the line feed', () => {
    const property = fc.property(noisyText, (text) => {
      expect(printable(text).replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
      expect(oneLine(text)).not.toMatch(/[\p{Cc}\u202e]/u);
    });
    fc.assert(property, { seed: 1 });
  });

  it('leaves ordinary text in any script as it is', () => {
    const text = '# 灯台\n\n\tمی\u200cخواهم 👩\u200d🔬 שלום\u200f';
    expect(printable(text)).toBe(text);
  });
});
