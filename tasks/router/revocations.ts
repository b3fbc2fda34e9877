import { decodeText, type Path, type ReadContext, readUserFile, reportUnreadable } from '../../lib/task-api.ts';

/** The revocation lists in a file, as PEM. */
export function readRevocations(context: ReadContext, source: string, path: Path): string {
  try {
    const bytes = source.includes('-----') ? Buffer.from(source) : readUserFile(context.resolvePath(source, path));
    const blocks = [...decodeText(bytes).matchAll(/-----BEGIN X509 CRL-----([^-]*)-----END X509 CRL-----/g)];
    const lists = blocks.length > 0 ? blocks.map(([, body = '']) => Buffer.from(body, 'base64')) : [bytes];
    if (lists.every((der) => checkRevocations(context, der, path))) return lists.map(asPem).join('');
    context.error(path, 'this is no certificate revocation list', 'PEM and DER are read.');
  } catch (error) {
    reportUnreadable(context, path, source, error);
  }
  return '';
}

// Node has no parser for these. A list's two dates are the first that follow each other; a certificate's are a SEQUENCE.
function checkRevocations(context: ReadContext, der: Buffer, path: Path): boolean {
  const text = der.toString('latin1');
  // oxlint-disable-next-line no-control-regex -- DER tags
  const [, isCertificate, next] = /(\x30[\x1e\x20])?\x17\x0d\d{12}Z(?:\x17\x0d(\d{6}))?/.exec(text) ?? [0, 'no date'];
  if (der[0] !== 0x30 || isCertificate) return false;
  const day = next && String(next).replace(/(..)(..)(..)/, '20$1-$2-$3');
  if (day && Date.parse(day) < Date.now())
    context.warn(path, `this list runs out on ${day}, and then every client of its CA is refused`, 'Get a new one.');
  return true;
}

function asPem(der: Buffer): string {
  return `-----BEGIN X509 CRL-----\n${der.toString('base64').replaceAll(/.{1,64}/g, '$&\n')}-----END X509 CRL-----\n`;
}
