// HTML, which few templates of nodes hold.
import { isAnsible } from '../rendering.ts';
import type { Library } from '../values/signature.ts';
import { ofText } from './text.ts';

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&#34;', "'": '&#39;' };
const OWN_ENTITIES: Record<string, string> = { ...ENTITIES, '"': '&quot;', "'": '&#x27;', '/': '&#x2f;' };
const NAMED: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'", nbsp: '\u00A0' };

const escape = ofText('', (text) =>
  text.replaceAll(/[&<>"'/]/g, (one) => (isAnsible() ? ENTITIES : OWN_ENTITIES)[one] ?? one),
);

export const MARKUP_FILTERS: Library = {
  escape,
  e: escape,
  forceescape: escape,
  safe: ofText('', (text) => text),
  striptags: ofText('', (text) =>
    text
      .replaceAll(/<!--.*?(?:-->|$)|<[^<>]*>/gs, '')
      .replaceAll(/\s+/g, ' ')
      .trim()
      .replaceAll(
        /&(?:(amp|lt|gt|quot|apos|nbsp)|#(\d{1,6}|x[\da-fA-F]{1,5}));/g,
        (_, name: string, code: string) => NAMED[name] ?? String.fromCodePoint(Number(`0${code}`)),
      ),
  ),
};
